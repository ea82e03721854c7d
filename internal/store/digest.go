package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// DigestLength is the length of what Digest returns.
const DigestLength = 20

// Digest returns a name for parts that reveals none of them.
func Digest(parts ...string) string {
	joined := make([]byte, 0, 512) // Most fit in this, which stays on the stack.
	for _, part := range parts {
		joined = append(binary.AppendUvarint(joined, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:DigestLength/2])
}
