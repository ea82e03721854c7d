package wire

import "errors"

// Standalone opens the GET stream on which a legacy server sends what belongs
// to no request. Its messages arrive through Read. The channel is closed when
// the stream has ended, and the time that the server asks us to wait has passed.
func (c *Streamable) Standalone() (ended <-chan struct{}, err error) {
	body, err := c.getEvents(c.alive, "")
	if err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.deliverEvents(newMessageEvents(body, &c.standalone))
		body.close()
		waitFor(c.alive.Done(), c.standalone.retry)
	}()
	return done, nil
}

func (c *Streamable) deliverEvents(events *eventReader) {
	for {
		messages, err := events.nextMessages()
		if err != nil && !errors.Is(err, errNotJSONRPC) {
			return
		}
		for _, message := range withoutNamelessErrors(messages) {
			if !c.deliver(c.alive, message) {
				return
			}
		}
	}
}
