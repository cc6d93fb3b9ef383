package forge

import (
	"context"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/run/decision"
	"github.com/stile/stile/internal/run/record"
	"github.com/stile/stile/internal/tool/forge/api"
)

// FetchIssue returns an issue with its comments, given its address or its number in origin.
func FetchIssue(ctx context.Context, store *record.Store, name string) (*decision.Quote, error) {
	address, number, err := api.ParseIssue(name)
	if err != nil {
		return nil, err
	}
	origin, err := connect(ctx, store, record.Remote)
	repo := origin
	if address != "" {
		repo, err = api.Connect(ctx, address)
	}
	if err != nil {
		return nil, err
	}
	issue, err := repo.Issue(ctx, number)
	if err != nil {
		return nil, fmt.Errorf("read issue %d of %s: %w", number, repo.Path, err)
	}
	said := []string{issue.Title}
	for _, c := range issue.Comments {
		if body := strings.TrimSpace(c.Body); body != "" {
			said = append(said, c.Author.Name+" wrote:\n"+body)
		}
	}
	quote := &decision.Quote{Source: decision.FromIssue, Ref: issue.URL, URL: issue.URL, Title: issue.Title, Text: strings.Join(said, "\n\n")}
	// On another forge than origin's, the short name would be that of another issue.
	if origin != nil && origin.Site == repo.Site {
		quote.Ref = fmt.Sprint(repo.Path, "#", number)
	}
	secretsOf(store, repo).MaskFields(quote)
	return quote, nil
}
