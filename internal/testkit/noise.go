package testkit

import (
	"crypto/rand"
	"encoding/base64"
)

// Noise returns n bytes of random text, which compress only to three quarters.
func Noise(n int) string {
	random := make([]byte, n)
	_, _ = rand.Read(random) // It never fails.
	return base64.RawURLEncoding.EncodeToString(random)[:n]
}
