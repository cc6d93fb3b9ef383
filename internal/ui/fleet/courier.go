package fleet

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"

	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/fault"
	"github.com/stile/stile/internal/host/git"
	"github.com/stile/stile/internal/host/job"
	"github.com/stile/stile/internal/run/record"
)

// A job on its way has these refs on the remote: refPrefix, its id, and a name.
const (
	refPrefix  = "refs/stile/fleet/"
	orderName  = "order"
	resultName = "result"
)

// incomingPrefix is where a clone fetches them to, for an instant.
const incomingPrefix = "refs/stile/incoming/"

func refOf(id, name string) string { return refPrefix + id + "/" + name }

// courier moves orders and results through the remote. It never replaces a ref:
// a job's id decides what the job is, so any order for it is as good as another.
type courier struct{ store *record.Store }

// parcel is what the remote holds of a job. Each is a commit, or "".
type parcel struct{ order, result string }

// fetch gets a job's commits, along with any other refspecs, and keeps no ref to them.
func (c courier) fetch(ctx context.Context, id string, also ...string) (parcel, error) {
	// Others in this clone may be fetching the same job.
	here := fmt.Sprintf("%s%s/%s/", incomingPrefix, id, strings.ToLower(rand.Text()))
	if err := c.store.FetchRefs(ctx, append(also, refOf(id, "*")+":"+here+"*")...); err != nil {
		return parcel{}, err
	}
	found, err := c.store.Repo.Stat([]string{here + orderName, here + resultName})
	if err != nil {
		return parcel{}, err
	}
	return parcel{order: found[0].ID, result: found[1].ID}, c.store.Repo.DeleteRefs(context.WithoutCancel(ctx), here)
}

// sendOrder puts a job on the remote. It leaves out a command runner's argv,
// which each worker has from its own manifest.
func (c courier) sendOrder(ctx context.Context, spec job.Spec) error {
	if spec.Agent != nil {
		agent := *spec.Agent
		agent.Command, agent.ACP, spec.Agent = nil, nil, &agent
	}
	found, err := c.store.Repo.Stat([]string{spec.Commit + "^{commit}", spec.Commit + "^{tree}"})
	if err != nil {
		return err
	}
	if found[0].ID == "" {
		return fmt.Errorf("job %s is on %s, which is no commit", spec.ID, spec.Commit)
	}
	spec.Commit = found[0].ID
	message, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	commit, err := c.store.Repo.Commit(ctx, git.CommitRequest{Tree: found[1].ID, Parents: []string{spec.Commit}, Message: string(message), Author: record.Bot()})
	if err != nil {
		return err
	}
	return c.create(ctx, refOf(spec.ID, orderName), commit)
}

// readOrder returns the job that a fetched order describes.
func (c courier) readOrder(commit, id string) (job.Spec, error) {
	object, err := c.store.Repo.Object(commit)
	if err != nil {
		return job.Spec{}, err
	}
	var spec job.Spec
	_, message, _ := bytes.Cut(object.Data, []byte("\n\n"))
	if json.Unmarshal(message, &spec) != nil || spec.ID != id || !record.IsObjectID(spec.Commit) {
		return job.Spec{}, fmt.Errorf("%s on %s is not that job's order", refOf(id, orderName), record.Remote)
	}
	return spec, nil
}

// sendResult puts a result on the remote, unless another attempt's is there.
func (c courier) sendResult(ctx context.Context, result job.Result) error {
	commit, err := job.Encode(ctx, c.store.Repo, result)
	if err != nil {
		return err
	}
	return c.create(ctx, refOf(result.ID, resultName), commit)
}

func (c courier) create(ctx context.Context, ref, commit string) error {
	refusal := c.store.PushRefs(ctx, commit+":"+ref)
	if refusal == nil {
		return nil
	}
	if there, err := c.store.RemoteRefs(ctx, ref); err != nil || slices.Contains(there, ref) {
		return err
	}
	return fault.Refusedf("%s did not accept %s: %w", record.Remote, ref, refusal)
}

// clear deletes a job's refs from the remote.
func (c courier) clear(ctx context.Context, id string) error {
	refusal := c.store.PushRefs(ctx, ":"+refOf(id, orderName), ":"+refOf(id, resultName))
	if refusal == nil {
		return nil
	}
	if left, err := c.store.RemoteRefs(ctx, refOf(id, "")); err != nil || len(left) == 0 {
		return err
	}
	return fault.Refusedf("%s did not delete %s: %w", record.Remote, refOf(id, "*"), refusal)
}

// probe finds out, by deleting a ref that is never there, whether this clone may push.
func (c courier) probe(ctx context.Context) error {
	if err := c.store.PushRefs(ctx, ":"+refPrefix+"probe"); err != nil {
		return fault.Usagef("a worker must be able to push to %s: %w", record.Remote, err)
	}
	return nil
}

// pending lists the jobs that have refs on the remote.
func (c courier) pending(ctx context.Context) ([]string, error) {
	refs, err := c.store.RemoteRefs(ctx, refPrefix)
	ids := make([]string, len(refs))
	for i, ref := range refs {
		ids[i] = path.Dir(strings.TrimPrefix(ref, refPrefix))
	}
	return slices.Compact(ids), err
}
