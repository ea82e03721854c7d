package schema

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// Validate returns the first reason why the server would refuse or misread a value. What it
// cannot judge is left to the server. So are two things that JSON Schema refuses and servers often
// take: a value that fits several branches of a oneOf, and a name that one part of an allOf
// declares and another forbids.
func (n Node) Validate(value json.RawMessage) *Problem {
	v := newValidator(value)
	v.refusesNearMiss = true
	return v.check(n, rawjson.Parse(value), nil, 0)
}

// fits reports whether the schema allows a value, even one with a misspelled name in it.
func (n Node) fits(value json.RawMessage) bool {
	return newValidator(value).check(n, rawjson.Parse(value), nil, 0) == nil
}

type validator struct {
	// stepsLeft runs out only on unions that nest explosively. All else then passes.
	stepsLeft int
	// refusesNearMiss refuses an undeclared name that looks like a declared one, even where the
	// schema allows it. The server would ignore it silently.
	refusesNearMiss bool
}

func newValidator(value json.RawMessage) *validator {
	return &validator{stepsLeft: 10_000 + 4*len(value)}
}

func (v *validator) check(n Node, value gjson.Result, path Path, depth int) *Problem {
	const maxDepth = 64
	v.stepsLeft--
	if v.stepsLeft < 0 || depth > maxDepth {
		return nil
	}
	if value.Type == gjson.Null && n.Get("nullable").Bool() { // This is how OpenAPI 3.0 allows null.
		return nil
	}
	for _, part := range n.parts {
		if problem := v.checkPart(n, part, value, path, depth); problem != nil {
			return problem
		}
	}
	switch {
	case value.IsObject():
		return v.checkMembers(n, value, path, depth)
	case value.IsArray():
		for _, part := range n.parts {
			if problem := v.checkElements(n.only(part), value, path, depth); problem != nil {
				return problem
			}
		}
	}
	return nil
}

// checkPart checks the keywords of one of n's parts, but for those about members and elements.
func (v *validator) checkPart(n Node, part, value gjson.Result, path Path, depth int) *Problem {
	keywords := part.Map()
	if !hasType(value, keywords["type"]) {
		if hasType(value, n.Get("type")) { // The node's own type would not explain the refusal.
			return wrongType(n.only(part), value, path)
		}
		return wrongType(n, value, path)
	}
	if problem := checkChoices(keywords, value, path); problem != nil {
		return problem
	}
	if reason := checkBounds(keywords, value); reason != "" {
		return &Problem{Path: path, Reason: reason}
	}
	if problem := v.checkUnion(n, keywords["anyOf"], value, path, depth); problem != nil {
		return problem
	}
	return v.checkUnion(n, keywords["oneOf"], value, path, depth)
}

func (v *validator) checkElements(n Node, array gjson.Result, path Path, depth int) *Problem {
	if !n.Get("items").Exists() && !n.Get("prefixItems").Exists() {
		return nil
	}
	var item Node
	tupleLength := len(n.tuple())
	for key, element := range array.All() {
		i := int(key.Num)
		if i <= tupleLength { // All elements after the tuple share one schema.
			item = n.Item(i)
		}
		if problem := v.check(item, element, path.element(i), depth+1); problem != nil {
			return problem
		}
	}
	return nil
}

// checkUnion returns nil if any branch fits, or else the problem of the branch that came closest.
func (v *validator) checkUnion(n Node, branches, value gjson.Result, path Path, depth int) *Problem {
	if !branches.IsArray() {
		return nil
	}
	// A branch beside properties declares only some of the names, so it cannot tell a near miss.
	if v.refusesNearMiss && n.Get("properties").Exists() {
		v.refusesNearMiss = false
		defer func() { v.refusesNearMiss = true }()
	}
	var closest *Problem
	for _, schema := range branches.Array() {
		branch := n.child(schema)
		problem := v.check(branch, value, path, depth+1)
		if problem == nil {
			return nil
		}
		problem.isRuledOut = branch.rulesOut(value)
		if closest == nil || problem.closeness() > closest.closeness() {
			closest = problem
		}
	}
	if closest == nil {
		return nil
	}
	if closest.isRuledOut {
		// Then all branches are, and the error should name the constants of them all.
		if problem := v.checkAgainstAllBranches(n, value, path, depth); problem != nil {
			return problem
		}
	}
	if closest.isWrongType && len(closest.Path) == len(path) {
		// The error should name the types of all branches.
		problem := wrongType(n, value, path)
		problem.Value = closest.Value
		problem.SuggestedValue = closest.SuggestedValue
		return problem
	}
	return closest
}

// checkAgainstAllBranches finds a member of an object that no branch of n allows.
func (v *validator) checkAgainstAllBranches(n Node, object gjson.Result, path Path, depth int) *Problem {
	for _, member := range n.members() {
		value := object.Get(gjson.Escape(member.Name))
		if !value.Exists() {
			continue
		}
		if problem := v.check(member.Node, value, path.member(member.Name), depth+1); problem != nil {
			return problem
		}
	}
	return nil
}

// checkedObject is an object that is being checked, with what its schema declares.
type checkedObject struct {
	value      gjson.Result
	given      map[string]gjson.Result
	properties []Property
	isDeclared map[string]bool
}

func (v *validator) checkMembers(n Node, value gjson.Result, path Path, depth int) *Problem {
	properties := n.Properties()
	object := checkedObject{
		value:      value,
		given:      map[string]gjson.Result{},
		properties: properties,
		isDeclared: make(map[string]bool, len(properties)),
	}
	for key, member := range value.All() {
		object.given[key.Str] = member // Of a repeated key, servers read the last.
	}
	for _, property := range properties {
		object.isDeclared[property.Name] = true
	}
	if problem := v.checkUndeclared(n, object, path, depth); problem != nil {
		return problem
	}
	if problem := v.checkDeclared(n, object, path, depth); problem != nil {
		return problem
	}
	return v.checkRequired(n, object, path)
}

func (v *validator) checkUndeclared(n Node, object checkedObject, path Path, depth int) *Problem {
	if n.Get("patternProperties").Exists() { // Those are the server's to check.
		return nil
	}
	extras := n.getAll("additionalProperties")
	isClosed := slices.ContainsFunc(extras, func(extra gjson.Result) bool { return extra.Type == gjson.False })
	for key, value := range object.value.All() {
		if object.isDeclared[key.Str] {
			continue
		}
		meant := object.nearMiss(key.Str)
		if meant != "" && (isClosed || v.refusesNearMiss) {
			return unknownMember(path, key.Str, meant)
		}
		if isClosed {
			return unknownMember(path, key.Str, text.Nearest(key.Str, propertyNames(object.properties)))
		}
		for _, extra := range extras {
			if problem := v.check(n.child(extra), value, path.member(key.Str), depth+1); problem != nil {
				return problem
			}
		}
	}
	return nil
}

func (v *validator) checkDeclared(n Node, object checkedObject, path Path, depth int) *Problem {
	for _, part := range n.parts {
		for key, property := range part.Get("properties").All() {
			value, isGiven := object.given[key.Str]
			if !isGiven {
				continue
			}
			if problem := v.check(n.child(property), value, path.member(key.Str), depth+1); problem != nil {
				return problem
			}
		}
	}
	return nil
}

// checkRequired reports the missing members, or else an undeclared name that was meant as one.
func (v *validator) checkRequired(n Node, object checkedObject, path Path) *Problem {
	missing := object.missing(n)
	if len(missing) == 0 {
		return nil
	}
	if v.refusesNearMiss && len(object.properties) > 0 {
		for key := range object.value.All() {
			if object.isDeclared[key.Str] {
				continue
			}
			if meant := text.Nearest(key.Str, missing); meant != "" {
				return unknownMember(path, key.Str, meant)
			}
		}
	}
	return &Problem{Path: path, Missing: missing}
}

// missing returns each name that n requires and the object lacks, once.
func (o checkedObject) missing(n Node) (names []string) {
	skip := map[string]bool{}
	for _, property := range o.properties {
		// Schemas made from zod require a name that has a default, and their servers do not.
		if property.Required && !o.given[property.Name].Exists() && property.hasDefault() {
			skip[property.Name] = true
		}
	}
	for _, part := range n.parts {
		required := part.Get("required")
		if !required.IsArray() {
			continue
		}
		for _, name := range rawjson.Strings(required) {
			if !o.given[name].Exists() && !skip[name] {
				names = append(names, name)
				skip[name] = true
			}
		}
	}
	return names
}

// nearMiss returns the declared name that key is another spelling of, or a typo of while that
// name is absent. It returns "" if there is none.
func (o checkedObject) nearMiss(key string) string {
	for _, property := range o.properties {
		if text.Squash(key) == text.Squash(property.Name) {
			return property.Name
		}
		if !o.given[property.Name].Exists() && text.IsTypo(key, property.Name) {
			return property.Name
		}
	}
	return ""
}

func unknownMember(object Path, key, meant string) *Problem {
	return &Problem{Path: object.member(key), Reason: "is unknown", SuggestedName: meant}
}

func wrongType(n Node, value gjson.Result, path Path) *Problem {
	expected := n.Type(Detail{Depth: 2, Choices: DefaultDetail.Choices, Fields: 8})
	reason := fmt.Sprintf("must be %s, but is %s", expected, literal(value))
	return &Problem{Path: path, Reason: reason, isWrongType: true}
}

// checkChoices checks const, or else enum.
func checkChoices(keywords map[string]gjson.Result, value gjson.Result, path Path) *Problem {
	var choices []gjson.Result
	if constant, found := keywords["const"]; found {
		choices = []gjson.Result{constant}
	} else if keywords["enum"].IsArray() {
		choices = keywords["enum"].Array()
	}
	isValue := func(choice gjson.Result) bool { return equal(choice, value) }
	if len(choices) == 0 || slices.ContainsFunc(choices, isValue) {
		return nil
	}
	var literals, words []string
	for _, choice := range choices {
		literals = append(literals, literal(choice))
		words = append(words, choice.Str)
	}
	return &Problem{
		Path:           path,
		Reason:         fmt.Sprintf("must be one of %s, but is %s", text.JoinFirst(literals), literal(value)),
		Value:          value.Str,
		SuggestedValue: text.Nearest(value.Str, words),
		isWrongType:    true,
	}
}
