package record

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Digest returns "sha256:" and the hash of a list of texts. No two lists share one.
func Digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return "sha256:" + hex.EncodeToString(h.Sum(nil))
}

// IsObjectID reports whether text from the record is a full object id, and so
// safe to hand to git.
func IsObjectID(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil && (len(text) == 40 || len(text) == 64)
}
