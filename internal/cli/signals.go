package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// catchSignals returns a context that Ctrl-C cancels. A second Ctrl-C ends the process at once.
// Go starts threads to catch signals, so that is done in the background while the command reads its config.
func catchSignals(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	isCaught := make(chan struct{})
	go func() {
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
		// Once it is caught, a closed stdout is an error to handle, and does not kill us.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		close(isCaught)
		<-interrupts
		signal.Stop(interrupts)
		cancel()
	}()
	return signalContext{ctx, isCaught}
}

// signalContext makes Done wait until signals are caught. Whatever connects, waits or prints asks for Done first,
// so none of that happens while a signal would still kill us.
type signalContext struct {
	context.Context
	isCaught <-chan struct{}
}

func (c signalContext) Done() <-chan struct{} {
	<-c.isCaught
	return c.Context.Done()
}
