package cmdline

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"mcp-cli/internal/fault"
)

// IsFlag reports whether a word has the form of a flag. A lone - is stdin.
func IsFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// FlagTaking returns the flag of ours in word that would take next as its value, or nil.
func FlagTaking(word, next string) *Flag {
	if !IsFlag(word) {
		return nil
	}
	if read, _ := new(Options).readFlag([]string{word, next}); len(read.words) == 2 {
		return read.flags[len(read.flags)-1]
	}
	return nil
}

// readFlag applies the flag that args start with, such as --config=x or -jd. It returns a part even with an error.
func (o *Options) readFlag(args []string) (part, error) {
	word := args[0]
	read := wordPart(roleFlag, word)
	if strings.HasPrefix(word, "--") {
		name, value, isJoined := strings.Cut(word, "=")
		f := LongFlagIn(name)
		if f == nil {
			return read, unknownFlag(name)
		}
		read.flags = []*Flag{f}
		return o.readValue(read, name, value, isJoined, args)
	}
	if longFlag(word[1:]) != nil {
		return read, fault.New(fault.Usage, "%s needs two dashes", word).Suggest("-%s", word)
	}
	for i := 1; i < len(word); i++ {
		f := findFlag(func(f *Flag) bool { return f.Short == word[i] })
		if f == nil {
			return wordPart(roleFlag, word), unknownFlag(word)
		}
		read.flags = append(read.flags, f)
		isSet, isSwitch := f.target(o).(*bool)
		if !isSwitch {
			rest := word[i+1:]
			return o.readValue(read, "-"+word[i:i+1], strings.TrimPrefix(rest, "="), rest != "", args)
		}
		*isSet = true
	}
	return read, nil
}

// readValue sets the last flag of a part. Unless the value is joined to it, that is the next of args.
func (o *Options) readValue(read part, name, value string, isJoined bool, args []string) (part, error) {
	target := read.flags[len(read.flags)-1].target(o)
	_, isSwitch := target.(*bool)
	if _, isSwitchFunc := target.(func(bool) error); isSwitchFunc {
		isSwitch = true
	}
	_, isOptional := target.(**string)
	hasNext := !isJoined && len(args) > 1
	if hasNext && !isSwitch && (!isOptional || !IsFlag(args[1])) {
		value = args[1]
		read.words = append(read.words, value)
	}
	switch {
	case isSwitch && !isJoined:
		value = "true"
	case value == "" && !isSwitch && !isOptional:
		return read, fault.New(fault.Usage, "%s needs a value", name).Suggest("mcp-cli help flags")
	}
	if err := assign(target, value); err != nil {
		return read, fault.New(fault.Usage, "%s %v, but got %q", name, err, value)
	}
	return read, nil
}

func assign(target any, value string) error {
	switch target := target.(type) {
	case *bool:
		*target = value != "false"
		if value != "true" && value != "false" {
			return errors.New("takes no value")
		}
	case *int:
		number, err := strconv.Atoi(value)
		if err != nil || number < 1 {
			return errors.New("must be a whole number from 1")
		}
		*target = number
	case *string:
		*target = value
	case **string:
		*target = &value
	case *[]string:
		*target = append(slices.Clip(*target), value) // Copies of the options share the slice.
	case func(bool) error:
		var isOn bool
		err := assign(&isOn, value)
		return cmp.Or(target(isOn), err)
	case func(string) error:
		return target(value)
	}
	return nil
}
