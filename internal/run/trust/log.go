package trust

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/text/textfile"
)

// FileName is the log's name in a run's folder.
const FileName = "decisions.jsonl"

// Limits on a log. A line is a JSON document, and so is limited to
// textfile.MaxSize.
const (
	MaxSize  = 16 << 20 // bytes
	MaxLines = 50_000
)

// Log is a run's decisions, oldest first.
type Log []Line

// Line is a decision as read, with what could be checked of it.
type Line struct {
	Decision

	Number  int    // in the file, from 1
	Digest  string // of this line and, through the one before, of all before it
	Chained bool   // Prev is the digest of the line before
	Signed  bool   // it is chained, and Key signed it for this run
	Problem string // why the line is no decision; Decision is then zero
}

// ParseLog reads the log of the run with that slug. A line that is malformed
// or forged is marked and keeps its place in the chain, so the lines appended
// after it count as usual. The only error is a log above the limits.
func ParseLog(slug string, raw []byte) (Log, error) {
	return parseLog(raw, func(text []byte, d Decision) bool { return verify(slug, text, d) })
}

// ReadLog is [ParseLog] without the cost of checking signatures: no line is Signed.
func ReadLog(raw []byte) (Log, error) {
	return parseLog(raw, func([]byte, Decision) bool { return false })
}

func parseLog(raw []byte, signed func(text []byte, d Decision) bool) (Log, error) {
	if err := checkSize(raw); err != nil {
		return nil, err
	}
	var log Log
	prev := ""
	for number, text := range lines(raw) {
		line := Line{Number: number, Digest: digest(prev, text)}
		if d, err := decode(text); err != nil {
			line.Problem = err.Error()
		} else {
			line.Decision = d
			line.Chained = d.Prev == prev
			line.Signed = line.Chained && signed(text, d)
		}
		log, prev = append(log, line), line.Digest
	}
	return log, nil
}

// Append returns raw with d as its last line, signed unless signer is nil. The
// bytes of raw are kept as they are, whatever they hold.
func Append(raw []byte, slug string, d Decision, signer *Signer) ([]byte, error) {
	d.Prev, d.Key, d.Signature = "", signer.Key(), ""
	for _, text := range lines(raw) {
		d.Prev = digest(d.Prev, text)
	}
	text, err := encode(d)
	if err == nil && signer != nil {
		text, err = signer.signLine(slug, text)
	}
	if err != nil {
		return nil, err
	}
	if _, err := decode(text); err != nil {
		return nil, fault.Refusedf("the decision cannot be recorded: %w", err)
	}

	var unfinished []byte
	if len(raw) > 0 && raw[len(raw)-1] != '\n' {
		unfinished = []byte("\n")
	}
	out := slices.Concat(raw, unfinished, text, []byte("\n"))
	if err := checkSize(out); err != nil {
		return nil, err
	}
	return out, nil
}

func checkSize(raw []byte) error {
	if len(raw) > MaxSize {
		return fault.Refusedf("%s is larger than the limit of %d MiB", FileName, MaxSize>>20)
	}
	if bytes.Count(raw, []byte("\n")) > MaxLines {
		return fault.Refusedf("%s is longer than the limit of %d lines", FileName, MaxLines)
	}
	return nil
}

// lines yields the lines that are not blank, with their numbers. It trims what
// a checkout or an editor may add, so that digests do not depend on it.
func lines(raw []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		number := 0
		for text := range bytes.Lines(bytes.TrimPrefix(raw, []byte("\ufeff"))) {
			number++
			if text = bytes.Trim(text, " \t\r\n"); len(text) > 0 && !yield(number, text) {
				return
			}
		}
	}
}

// digest covers the true digest of the line before, not the line's own claim
// to it. Otherwise a stretch of old lines copied to the end would chain from
// its second line on.
func digest(prev string, text []byte) string {
	h := sha256.New()
	h.Write([]byte(prev))
	h.Write(text)
	return "sha256:" + hex.EncodeToString(h.Sum(nil))
}

func encode(d Decision) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(d); err != nil {
		return nil, fmt.Errorf("encode the decision: %w", err)
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), nil
}

func decode(text []byte) (Decision, error) {
	if len(text) > textfile.MaxSize {
		return Decision{}, fmt.Errorf("it is larger than the limit of %d MiB", textfile.MaxSize>>20)
	}
	if text[0] != '{' {
		return Decision{}, errors.New("it is not a JSON object")
	}
	var d Decision
	if err := json.Unmarshal(text, &d); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return Decision{}, fmt.Errorf("its %q has the wrong type", wrong.Field)
		}
		return Decision{}, fmt.Errorf("it is not valid JSON: %w", err)
	}
	if d.Action == "" {
		return Decision{}, errors.New("it names no action")
	}
	return d, nil
}
