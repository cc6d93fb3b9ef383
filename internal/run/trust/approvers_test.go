package trust

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/format/state"
)

func TestAllows(t *testing.T) {
	t.Parallel()
	owner, releaser, stranger := fixedSigner(t, 1), fixedSigner(t, 2), fixedSigner(t, 3)
	approvers := Approvers{
		{Name: "Owner", Key: owner.Key() + " a comment"},
		{Name: "Releaser", Key: releaser.Key(), Gates: []state.GateID{state.G3}},
	}
	by := func(name string, signer *Signer) string { return appended(t, "", approval(name, state.G2), signer) }
	for _, tt := range []struct {
		raw  string
		gate state.GateID
		want string // "" if it counts
	}{
		{by("Owner", owner), state.G2, ""},
		{by("The Owner", owner), state.G2, ""},
		{by("Releaser", releaser), state.G3, ""},
		{by("Releaser", releaser), "", ""},
		{by("Releaser", releaser), state.G2, `"Releaser" is an approver, but not for G2`},
		{by("Owner", releaser), "", `names "Owner" but is signed with the key of "Releaser"`},
		{by("Owner", stranger), state.G2, "which is not an approver's"},
		{by("Own\x1ber", nil), state.G2, `the decision by "Own\x1ber" is unsigned`},
		{by("Owner", owner) + by("Owner", owner), state.G2, "is out of place"},
		{strings.Replace(by("Owner", owner), "G2", "G3", 1), state.G3, "does not fit the decision"},
		{"\n{", state.G2, "line 2 of decisions.jsonl is not a decision: it is not valid JSON"},
	} {
		log := parsed(t, slug, tt.raw)
		line := log[len(log)-1]
		if err := approvers.Allows(line, tt.gate); (err == nil) != (tt.want == "") || err != nil && !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got %v, want %q", err, tt.want)
		}
		if err := Approvers(nil).Allows(line, tt.gate); err != nil {
			t.Errorf("without approvers: %v", err)
		}
	}
}
