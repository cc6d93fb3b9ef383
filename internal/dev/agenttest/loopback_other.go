//go:build !linux

package agenttest

import "errors"

func startLoopback() error { return errors.New("network namespaces need Linux") }

func restartAsUser() error { return errors.ErrUnsupported }
