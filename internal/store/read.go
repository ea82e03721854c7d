package store

import (
	"io"
	"os"
	"syscall"
)

// Read returns a file that Write made. It takes half the system calls of
// os.ReadFile, which counts when a listing reads a file for each server.
func Read(path string) ([]byte, error) {
	// Without O_NONBLOCK, package os spends system calls on setting and clearing it.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	return data[:n], err
}
