package proc

import "errors"

// ErrUnquotable is the cause of an error for an argument that cannot reach a batch file whole.
var ErrUnquotable = errors.New("a batch file cannot be given")
