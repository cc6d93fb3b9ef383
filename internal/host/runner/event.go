package runner

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
)

// decode reads one line of an event stream and reports whether it was an event.
// A field of an unexpected type is left zero: the programs reuse names across
// events, and change them between releases.
func decode[Event any](t *transcript, line []byte) (Event, bool) {
	var event Event
	err := json.Unmarshal(line, &event)
	_, mismatch := errors.AsType[*json.UnmarshalTypeError](err)
	if err != nil && !mismatch || !bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) {
		t.complained(line)
		return event, false
	}
	return event, true
}

// toolInput holds the arguments, under all programs' names, that say what a
// tool is being used on.
type toolInput struct {
	Command     string `json:"command"`
	FilePath    string `json:"file_path"`
	CamelPath   string `json:"filePath"`
	Pattern     string `json:"pattern"`
	Path        string `json:"path"`
	DirPath     string `json:"dir_path"`
	Description string `json:"description"`
}

func (in toolInput) subject() string {
	return cmp.Or(in.Command, in.FilePath, in.CamelPath, in.Pattern, in.Path, in.DirPath, in.Description)
}
