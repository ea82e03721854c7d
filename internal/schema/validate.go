package schema

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
	"mcp-cli/internal/text"
)

// Validate returns the first reason why the server would refuse or misread a
// value. What it cannot judge is left to the server.
func (n Node) Validate(value json.RawMessage) *Problem {
	return newValidator(value, true).check(n, rawjson.Parse(value), nil, 0)
}

func (n Node) fits(value json.RawMessage) bool {
	return newValidator(value, false).check(n, rawjson.Parse(value), nil, 0) == nil
}

type validator struct {
	// steps runs out only on unions that nest explosively.
	steps         int
	findsNearMiss bool
}

func newValidator(value json.RawMessage, findsNearMiss bool) *validator {
	return &validator{10_000 + 4*len(value), findsNearMiss}
}

func (v *validator) check(n Node, value gjson.Result, path Path, depth int) *Problem {
	const deepest = 64
	if v.steps--; v.steps < 0 || depth > deepest || value.Type == gjson.Null && n.Get("nullable").Bool() {
		return nil
	}
	for _, part := range n.parts {
		keywords := part.Map()
		if !hasType(value, keywords["type"]) {
			if hasType(value, n.Get("type")) { // The node's own type would not explain the refusal.
				return mistyped(n.only(part), value, path)
			}
			return mistyped(n, value, path)
		}
		if problem := checkChoices(keywords, value, path); problem != nil {
			return problem
		}
		if reason := checkBounds(keywords, value); reason != "" {
			return &Problem{Path: path, Reason: reason}
		}
		for _, union := range []string{"anyOf", "oneOf"} {
			if problem := v.checkUnion(n, keywords[union], value, path, depth); problem != nil {
				return problem
			}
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

// checkUnion reports the problem of the branch that came closest.
func (v *validator) checkUnion(n Node, branches, value gjson.Result, path Path, depth int) *Problem {
	if !branches.IsArray() {
		return nil
	}
	var closest *Problem
	exact := *v
	exact.findsNearMiss = v.findsNearMiss && !n.Get("properties").Exists() // A branch beside them knows only some names.
	defer func() { v.steps = exact.steps }()
	for _, schema := range branches.Array() {
		branch := n.child(schema)
		problem := exact.check(branch, value, path, depth+1)
		if problem == nil {
			return nil
		}
		problem.isRuledOut = branch.rulesOut(value)
		if closest == nil || problem.closeness() > closest.closeness() {
			closest = problem
		}
	}
	if closest != nil && closest.isRuledOut { // So are all, and the error should name every constant.
		for _, member := range n.members() {
			if given := value.Get(gjson.Escape(member.Name)); given.Exists() {
				if problem := exact.check(member.Node, given, path.member(member.Name), depth+1); problem != nil {
					return problem
				}
			}
		}
	}
	if closest != nil && closest.isOfType && len(closest.Path) == len(path) {
		wrong := mistyped(n, value, path)
		wrong.Value, wrong.MeantValue = closest.Value, closest.MeantValue
		return wrong
	}
	return closest
}

func (v *validator) checkMembers(n Node, object gjson.Result, path Path, depth int) *Problem {
	given, properties := map[string]gjson.Result{}, n.Properties()
	for key, value := range object.All() {
		given[key.Str] = value // Of a repeated key, servers read the last.
	}
	// Schemas made from zod require a name that has a default, and their servers do not.
	declared, isExcused := make(map[string]bool, len(properties)), map[string]bool{}
	for _, property := range properties {
		declared[property.Name] = true
		if property.Required && !given[property.Name].Exists() && property.hasDefault() {
			isExcused[property.Name] = true
		}
	}
	extras, hasPatterns := n.getAll("additionalProperties"), n.Get("patternProperties").Exists()
	isClosed := slices.ContainsFunc(extras, func(extra gjson.Result) bool { return extra.Type == gjson.False })
	for key, value := range object.All() {
		if declared[key.Str] || hasPatterns {
			continue
		}
		meant := nearMiss(key.Str, properties, given)
		if isClosed && meant == "" {
			meant = text.Nearest(key.Str, propertyNames(properties))
		}
		if isClosed || meant != "" && v.findsNearMiss {
			return &Problem{Path: path.member(key.Str), Reason: "is unknown", MeantName: meant}
		}
		for _, extra := range extras {
			if problem := v.check(n.child(extra), value, path.member(key.Str), depth+1); problem != nil {
				return problem
			}
		}
	}
	var missing []string
	for _, part := range n.parts {
		for key, property := range part.Get("properties").All() {
			if value, found := given[key.Str]; found {
				if problem := v.check(n.child(property), value, path.member(key.Str), depth+1); problem != nil {
					return problem
				}
			}
		}
		if required := part.Get("required"); required.IsArray() {
			for _, key := range rawjson.Strings(required) {
				if !given[key].Exists() && !isExcused[key] {
					missing, isExcused[key] = append(missing, key), true // It is named once.
				}
			}
		}
	}
	if len(missing) > 0 {
		for key := range object.All() {
			if declared[key.Str] {
				continue
			} else if meant := text.Nearest(key.Str, missing); meant != "" && v.findsNearMiss && len(properties) > 0 {
				return &Problem{Path: path.member(key.Str), Reason: "is unknown", MeantName: meant}
			}
		}
		return &Problem{Path: path, Missing: missing}
	}
	return nil
}

// nearMiss returns the declared name that key is another spelling of, or a
// slip away from while that one is absent.
func nearMiss(key string, properties []Property, given map[string]gjson.Result) string {
	for _, property := range properties {
		if text.Squash(key) == text.Squash(property.Name) || !given[property.Name].Exists() && text.IsTypo(key, property.Name) {
			return property.Name
		}
	}
	return ""
}

func mistyped(n Node, value gjson.Result, path Path) *Problem {
	return &Problem{Path: path, Reason: fmt.Sprintf("must be %s, but is %s", n.Type(Detail{Depth: 2, Choices: DefaultDetail.Choices, Fields: 8}), literal(value)), isOfType: true}
}

func checkChoices(keywords map[string]gjson.Result, value gjson.Result, path Path) *Problem {
	choices := keywords["enum"].Array()
	if constant, found := keywords["const"]; found {
		choices = []gjson.Result{constant}
	} else if !keywords["enum"].IsArray() {
		return nil
	}
	if len(choices) == 0 || slices.ContainsFunc(choices, func(choice gjson.Result) bool { return equal(choice, value) }) {
		return nil
	}
	var spelled, words []string
	for _, choice := range choices {
		spelled, words = append(spelled, literal(choice)), append(words, choice.Str)
	}
	return &Problem{
		Path: path, Reason: fmt.Sprintf("must be one of %s, but is %s", text.JoinFirst(spelled), literal(value)),
		Value: value.Str, MeantValue: text.Nearest(value.Str, words), isOfType: true,
	}
}
