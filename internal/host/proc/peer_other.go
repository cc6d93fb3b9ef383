//go:build !linux

package proc

// CallsFromJob is always false here: only Linux says who holds a connection.
func CallsFromJob(string, uint16, uint16) bool { return false }
