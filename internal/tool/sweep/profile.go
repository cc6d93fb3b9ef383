package sweep

import (
	"slices"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/artifact"
)

// mendProfile is the repair that an integration profile gets beyond any other document.
func mendProfile(raw []byte) ([]byte, []agc.Finding) {
	if blanked, changed := undecide(raw); changed {
		return blanked, []agc.Finding{{Class: "gate GI, which only a person records"}}
	}
	return raw, nil
}

// undecide blanks the record of gate GI in an integration profile, so that no
// agent's word can be merged as a person's.
func undecide(profile []byte) (blanked []byte, changed bool) {
	const blank = "- approved: false\n- by:\n- at:\n- notes:"
	doc := artifact.ParseDocument(profile)
	if doc.Err != nil {
		return profile, false
	}
	text := doc.Markdown.Source
	for _, section := range slices.Backward(doc.Sections) {
		if section.Key == artifact.Key("Gate GI record") && section.Body != blank {
			before, after := strings.TrimRight(text[:section.Start], " \t\n"), strings.TrimLeft(text[section.End:], "\n")
			text, changed = before+"\n\n"+blank+"\n\n"+after, true
		}
	}
	if !changed {
		return profile, false
	}
	return []byte(strings.TrimRight(text, "\n") + "\n"), true
}
