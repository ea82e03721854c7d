package toolbox

// Prestart says that an agent is likely to call the server next. If that is safe, the server is started in the
// background as the toolbox closes. For a person, finding starts nothing.
func (s *Server) Prestart() {
	if s.options.Agent && !s.isOffline && s.hub.ConfigRefusal() == nil {
		s.hub.PrestartOnClose()
	}
}

// PrestartFirst is Prestart for the first of the named servers that is on stdio.
func (t *Toolbox) PrestartFirst(names []string) {
	if !t.options.Agent {
		return
	}
	for _, name := range names {
		if server, err := t.Server(name); err == nil && server.Entry.Command != "" {
			server.Prestart()
			return
		}
	}
}
