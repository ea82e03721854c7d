package server

import (
	"bufio"
	"log"
	"os"
	"sync"
)

func (s *server) serveStdio() {
	var writing sync.Mutex
	send := func(p payload) {
		writing.Lock()
		defer writing.Unlock()
		if s.faults[noise] {
			p = p.between(noiseLines, "\r")
		}
		if s.faults[glue] {
			p = p.between(`[50%] {"step":1} working...`, "")
		}
		s.writeStdout(p)
	}
	client := new(peer)
	in := bufio.NewReader(s.withStall(os.Stdin))
	client.standalone.Store(&send)
	for {
		line, err := in.ReadBytes('\n')
		if err != nil {
			break
		}
		m, valid := parseMessage(line)
		if !valid {
			log.Fatalf("not JSON-RPC: %.200q", line)
		}
		if r := s.accept(client, m, send); r != nil {
			go r.answer()
		}
	}
	if s.faults[stubborn] {
		s.journal.waitForRemoval()
	}
}
