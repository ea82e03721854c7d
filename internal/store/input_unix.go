//go:build unix

package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// slowInput reads a pipe or a device that was opened without blocking. So giving up leaves no read behind,
// which would take what a later writer sends.
type slowInput struct {
	file   *os.File
	limits inputLimits
	opened time.Time
	// awaitsWriter is set for a pipe until it has had a writer. Only then does an empty read mean its end.
	awaitsWriter bool
}

func limitWaits(file *os.File, isPipe bool, limits inputLimits) io.ReadCloser {
	return &slowInput{file: file, limits: limits, opened: time.Now(), awaitsWriter: isPipe}
}

func (in *slowInput) Close() error { return in.file.Close() }

func (in *slowInput) Read(p []byte) (int, error) {
	for {
		if err := in.checkLimits(); err != nil {
			return 0, err
		}
		n, isHungUp, err := in.readBriefly(p)
		switch {
		case errors.Is(err, unix.EINTR):
		case errors.Is(err, unix.EAGAIN):
			in.awaitsWriter = false
		case err != nil:
			return 0, err
		case n > 0:
			in.awaitsWriter = false
			return n, nil
		case !in.awaitsWriter:
			return 0, io.EOF
		case isHungUp && runtime.GOOS == "linux": // There it means that a writer has come and gone.
			return 0, io.EOF
		}
	}
}

// readBriefly waits a moment for something to read, and then reads once.
func (in *slowInput) readBriefly(p []byte) (n int, isHungUp bool, err error) {
	const milliseconds = 20
	raw, err := in.file.SyscallConn()
	if err != nil {
		return 0, false, err
	}
	closed := raw.Control(func(fd uintptr) {
		polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		if _, err = unix.Poll(polled, milliseconds); err == nil {
			isHungUp = polled[0].Revents&unix.POLLHUP != 0
			n, err = unix.Read(int(fd), p)
		}
	})
	if closed != nil {
		return 0, false, closed
	}
	return n, isHungUp, err
}

func (in *slowInput) checkLimits() error {
	select {
	case <-in.limits.interrupted():
		return context.Canceled
	default:
	}
	waited := time.Since(in.opened)
	if in.awaitsWriter && waited > in.limits.forWriter {
		return fmt.Errorf("it is a pipe, and no program opened it to write within %v", in.limits.forWriter)
	}
	if in.limits.forContent > 0 && waited > in.limits.forContent {
		return fmt.Errorf("it is a pipe or a device, and did not end within %v", in.limits.forContent)
	}
	return nil
}
