package clitool

import (
	"slices"
	"strings"
)

// wordsAfterGit returns "stash" for "/usr/bin/git stash", and reports whether the command runs Git.
func wordsAfterGit(command []string) (subcommand string, isGit bool) {
	at := slices.IndexFunc(command, func(word string) bool { return programName([]string{word}) == "git" })
	return strings.Join(command[at+1:], " "), at >= 0
}

// addGitRevisionOptions adds the common options that choose and show revisions. Git reads them apart from a
// subcommand's own, so -h leaves them out. Outside a repository, diff -h is only about --no-index.
func (p *page) addGitRevisionOptions(subcommand string) {
	var help string
	switch subcommand {
	case "log":
		help = gitCommitChoice + gitCommitFormat
	case "show":
		help = gitCommitFormat
	case "shortlog":
		help = gitCommitChoice
	case "diff":
		help = gitDiffChoice
		p.usage = []string{"git diff [<options>] [<commit>...] [[--] <path>...]"}
	}
	p.addOptionsOf(parseHelp(help, subcommand))
}

const gitCommitChoice = `
  -n, --max-count=<n>   show at most this many commits
  --skip=<n>            leave out this many commits first
  --since=<date>        only commits after this date
  --until=<date>        only commits before this date
  --author=<pattern>    only commits whose author matches
  --committer=<pattern>  only commits whose committer matches
  --grep=<pattern>      only commits whose message matches
  -i, --regexp-ignore-case  match those patterns in any case
  --all                 start from every branch, tag and other ref
  --merges              only merge commits
  --no-merges           no merge commits
  --first-parent        follow only the first parent of a merge
`

const gitCommitFormat = `
  --oneline             one line for each commit
  --format=<format>     a named layout, or one with placeholders such as %h %s
  --pretty[=<format>]   a named layout, such as short or fuller
  --date=<format>       how dates are shown, such as short, iso or relative
  --abbrev-commit       shorten the names of commits
  --graph               draw the history beside the commits
  --reverse             oldest first
  --follow              follow one file through its renames
  -p, --patch           show the changes
  -s, --no-patch        do not show the changes
  --stat                show how much each file changed
  --numstat             show the lines added and removed, as numbers
  --name-only           show the names of the changed files
  --name-status         show their names, and how they changed
  -S<text>              only commits that change how often this text occurs
  -G<pattern>           only commits that add or remove a line that matches
`

const gitDiffChoice = `
  --cached              compare the staged changes, with HEAD or the given commit
  --staged              the same as --cached
  --merge-base          compare from the common ancestor of the commits
  --no-index            compare two paths, whether or not Git tracks them
`
