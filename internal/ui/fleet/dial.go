package fleet

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/stile/stile/internal/fault"
)

// dial connects as the temporal program would: by temporal.toml and the
// TEMPORAL_* variables.
func dial(ctx context.Context) (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fault.Usagef("read Temporal's settings: %w", err)
	}
	// The SDK logs each poll of an outage and each attempt that fails. The
	// callers say both once, in words of their own.
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	options.Identity = identity()
	address, namespace := cmp.Or(options.HostPort, client.DefaultHostPort), cmp.Or(options.Namespace, client.DefaultNamespace)
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf(`connect to Temporal at %s (TEMPORAL_ADDRESS names another, and "temporal server start-dev" starts one): %w`, address, err)
	}
	// Only this answer counts, as a key may be allowed to work but not to describe.
	_, err = c.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: namespace})
	if is[*serviceerror.NamespaceNotFound](err) {
		c.Close()
		return nil, fault.Usagef(`Temporal at %s has no namespace %q; "temporal operator namespace create" makes one`, address, namespace)
	}
	return c, nil
}

// identity names this process, to Temporal and to people.
func identity() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%d@%s", os.Getpid(), host)
}
