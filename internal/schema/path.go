package schema

import (
	"slices"
	"strconv"
	"strings"

	"mcp-cli/internal/text"
)

// Step leads to a member of an object, or to an element of an array.
type Step struct {
	Key     string
	IsIndex bool
}

// Path leads from the arguments to a value inside them.
type Path []Step

func (p Path) String() string {
	keys := make([]string, len(p))
	for i, step := range p {
		keys[i] = step.Key
	}
	return strings.Join(keys, ".")
}

// HasPrefix reports whether p is start, or leads through it.
func (p Path) HasPrefix(start Path) bool {
	return len(start) <= len(p) && slices.Equal(start, p[:len(start)])
}

func (p Path) member(key string) Path { return append(slices.Clip(p), Step{Key: key}) }

func (p Path) element(index int) Path {
	return append(slices.Clip(p), Step{Key: strconv.Itoa(index), IsIndex: true})
}

// Target is the argument, or the part of one, that a name on the command line means.
type Target struct {
	Node
	Path Path
	// Declared is false for a member that the schema merely tolerates.
	Declared bool
}

// IsSwitch reports whether a flag for the target needs no value.
func (t Target) IsSwitch() bool { return t.allows("boolean") }

// Resolve finds what a name such as dry-run or edits.0.oldText means. For one
// that the schema rules out, it also returns a Problem.
func (n Node) Resolve(name string) (Target, *Problem) {
	target, problem := n.follow(name)
	if !target.Declared && strings.Contains(name, "[") {
		// jq and gh write edits[0].oldText and tags[].
		dotted := strings.NewReplacer("[]", "", "[", ".", "]", "").Replace(name)
		if other, _ := n.follow(dotted); other.Declared {
			return other, nil
		}
	}
	return target, problem
}

// follow is Resolve for a name whose steps are separated by dots.
func (n Node) follow(name string) (Target, *Problem) {
	const maxDepth = 100
	target := Target{Node: n, Declared: true}
	var problem *Problem
	for rest := name; ; {
		key, _, _ := strings.Cut(rest, ".")
		members := target.members()
		index, err := strconv.ParseUint(key, 10, 20)
		if property, length := matchProperty(members, rest); length > 0 {
			key = rest[:length]
			target.Node = property.Node
			target.Path = target.Path.member(property.Name)
		} else if array, isArray := target.variant("array"); isArray && err == nil {
			target.Node = array.Item(int(index))
			target.Path = target.Path.element(int(index))
		} else {
			if len(target.Path) >= maxDepth {
				key = rest
			}
			if problem == nil && !target.isOpen(members) {
				problem = target.unknown(name, rest, members)
			}
			target = Target{Node: target.extra(), Path: target.Path.member(key), Declared: false}
		}
		if len(key) == len(rest) {
			return target, problem
		}
		rest = rest[len(key)+1:]
	}
}

// matchProperty returns the member that name starts with, and the length of
// that start. Names may hold dots themselves. An exact one wins over one that
// differs in case or separators, which must be the only such.
func matchProperty(members []Property, name string) (Property, int) {
	const maxNameLength = 1000
	asWritten := func(name string) string { return name }
	for _, normalize := range []func(string) string{asWritten, text.Squash} {
		for end := len(name); end > 0; end = strings.LastIndexByte(name[:min(end, maxNameLength)], '.') {
			wanted := normalize(name[:end])
			differs := func(member Property) bool { return normalize(member.Name) != wanted }
			alike := slices.DeleteFunc(slices.Clone(members), differs)
			if len(alike) == 1 {
				return alike[0], end
			}
		}
	}
	return Property{}, 0
}

// unknown explains that rest, the end of name, leads nowhere from the target.
func (t Target) unknown(name, rest string, members []Property) *Problem {
	before := strings.TrimSuffix(name, rest)
	problem := &Problem{Name: name, Reason: "is unknown"}
	key, _, _ := strings.Cut(rest, ".")
	if _, isArray := t.variant("array"); isArray {
		problem.Reason = "needs the index of an element"
		problem.SuggestedName = before + "0." + rest
	} else if meant := text.Nearest(key, propertyNames(members)); meant != "" {
		problem.SuggestedName = before + meant + rest[len(key):]
	}
	return problem
}

// TakesObjects reports whether the value may be an object, or a list of them.
func (n Node) TakesObjects() bool {
	_, object := Property{Node: n}.innerObject()
	return object.allows("object")
}
