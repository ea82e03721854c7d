package config

import "github.com/tidwall/gjson"

// readNames reads the keys that hide tools, and those that give tools and parameters more names.
func (r *entryReader) readNames() {
	s := r.server
	s.Hide = r.globs("hide")
	aliases, _ := r.value("aliases", `an object such as {"NEW.NAME": "TOOL"}`, isNameTable)
	for name, tool := range aliases.All() {
		s.Aliases = append(s.Aliases, Alias{Name: name.Str, Tool: tool.Str})
	}
	isFlagTable := func(tables gjson.Result) bool { return holdsOnly(tables, isNameTable) }
	flags, present := r.value("flags", `an object such as {"TOOL": {"NEW_NAME": "PARAMETER"}}`, isFlagTable)
	if !present {
		return
	}
	s.Flags = map[string]map[string]string{}
	for tool, table := range flags.All() {
		s.Flags[tool.Str] = map[string]string{}
		for name, parameter := range table.All() {
			s.Flags[tool.Str][name.Str] = parameter.Str
		}
	}
}

func isNameTable(table gjson.Result) bool {
	return holdsOnly(table, func(value gjson.Result) bool { return value.Str != "" })
}

// holdsOnly reports whether a value is an object whose keys are not empty and whose values all fit.
func holdsOnly(object gjson.Result, fits func(gjson.Result) bool) bool {
	for key, value := range object.All() {
		if key.Str == "" || !fits(value) {
			return false
		}
	}
	return object.IsObject()
}
