package proc

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Confinement describes what this process may do, and passes on to its children: its user and integrity level, and
// whether its token is elevated or restricted. It is for comparing.
func Confinement() string {
	token := windows.GetCurrentProcessToken()
	isRestricted, _ := token.IsRestricted()
	description := fmt.Sprint(token.IsElevated(), isRestricted)
	if user, err := token.GetTokenUser(); err == nil {
		description += user.User.Sid.String()
	}
	var label struct {
		windows.Tokenmandatorylabel
		_ [68]byte // This is room for the longest SID.
	}
	var length uint32
	buffer, size := (*byte)(unsafe.Pointer(&label)), uint32(unsafe.Sizeof(label))
	if windows.GetTokenInformation(token, windows.TokenIntegrityLevel, buffer, size, &length) == nil {
		description += label.Label.Sid.String()
	}
	return description
}
