package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
)

// Hash identifies a list of texts. Stored names and finding ids are made with it, so it must never change.
func Hash(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(sum, "%d:", len(part))
		_, _ = io.WriteString(sum, part)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
