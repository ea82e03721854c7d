//go:build unix

package store

import "os"

func replace(from, to string) error { return os.Rename(from, to) }
