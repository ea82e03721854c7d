package clitool

import (
	"slices"
	"strings"
)

// variantList holds names that stand for another command with an option: openssl's sha256 is dgst -sha256.
type variantList struct {
	// kind is the word before "commands" in the list's heading.
	kind  string
	names []string
}

// readCommandBlocks takes out each list of subcommands whose heading has no colon, such as "Standard commands".
// Such a list ends at a blank line. It returns the other rows, and a row for each subcommand.
func (p *page) readCommandBlocks(rows []row) (others, commands []row) {
	for len(rows) > 0 {
		end := slices.Index(rows, row{}) + 1
		if end == 0 {
			end = len(rows)
		}
		block := rows[:end]
		rows = rows[end:]
		listed := listedCommands(block)
		heading := strings.ToLower(block[0].text)
		switch {
		case len(listed) == 0:
			others = append(others, block...)
		case strings.Contains(heading, "external"), strings.Contains(heading, "internal"):
			// The first are other people's programs, which may not know --help. The second are not for users.
		case strings.Contains(heading, "(see the ") && block[1].indent == 0:
			list := variantList{kind: lastWordBefore(heading, " commands")}
			for _, r := range listed {
				list.names = append(list.names, r.text)
			}
			p.variants = append(p.variants, list)
		default:
			commands = append(commands, listed...)
		}
	}
	return others, commands
}

func lastWordBefore(s, end string) string {
	s, _, _ = strings.Cut(s, end)
	return s[strings.LastIndexByte(s, ' ')+1:]
}

// listedCommands returns a row for each subcommand of a block, if that is such a list.
func listedCommands(block []row) (listed []row) {
	if len(block) < 2 || !isBareCommandHeading(block[0]) {
		return nil
	}
	if block[1].indent > 0 {
		isOtherPart := func(r row) bool { return r.text != "" && (startsOption(r) || isHeading(r)) }
		if slices.ContainsFunc(block[1:], isOtherPart) {
			return nil
		}
		return block[1:]
	}
	for _, r := range block[1:] { // These are bare names in columns.
		for cell := range strings.SplitSeq(r.text, "  ") {
			if name := strings.TrimSpace(cell); isCommandName(name) {
				listed = append(listed, row{indent: 1, text: name})
			} else if name != "" {
				return nil
			}
		}
	}
	return listed
}

// isBareCommandHeading is true of "Main Commands", "Ancillary Commands / Readers" and "Cipher commands (see …)".
func isBareCommandHeading(r row) bool {
	const maxWords = 3
	if r.text == "" || r.indent > 0 || isHeading(r) {
		return false
	}
	title, _, _ := strings.Cut(strings.ToLower(r.text), " (")
	title, _, _ = strings.Cut(title, " / ")
	return strings.HasSuffix(title, " commands") && len(strings.Fields(title)) <= maxWords
}

// addVariants spells out a row such as "-*  Any supported digest", from the list whose heading has that kind.
func (p *page) addVariants(lists []variantList) {
	if len(p.wildcards) == 0 {
		return
	}
	wanted := strings.ToLower(prose(p.wildcards...))
	var variants page
	for _, list := range lists {
		if !strings.Contains(wanted, list.kind) {
			continue
		}
		for _, name := range list.names {
			o := option{spellings: []spelling{{flag: "-" + name}}, description: "Use this " + list.kind}
			variants.options = append(variants.options, o)
		}
	}
	if variants.isEmpty() {
		p.doubtOption("-*")
	}
	p.addOptionsOf(variants)
}
