package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// ErrOutside is the error of OpenInside for a path that it rules out.
var ErrOutside = errors.New("outside the folder")

// OpenInside opens a regular file that, with its symlinks resolved, lies below the real path dir. No step from
// dir to it may start with a dot.
func OpenInside(dir, path string) (*os.File, error) {
	steps, err := stepsTo(dir, path)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return openWithoutLinks(root, steps)
}

// stepsTo says of no file outside dir whether it exists.
func stepsTo(dir, path string) ([]string, error) {
	here, err := syscall.Getwd()
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(path) {
		path = here + string(filepath.Separator) + path // Join would take out LINK/.. without looking.
	}
	typed, looksInside := stepsBelow(dir, path)
	if looksInside && hasDotStep(typed) {
		return nil, ErrOutside
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil && looksInside && !leadsOutside(dir, typed) {
		return nil, err
	}
	steps, isInside := stepsBelow(dir, resolved)
	if err != nil || !isInside || hasDotStep(steps) {
		return nil, ErrOutside
	}
	return steps, nil
}

// leadsOutside reports whether the steps to a missing file go through a link that leaves dir.
func leadsOutside(dir string, steps []string) bool {
	file, err := os.OpenInRoot(dir, filepath.Join(steps...))
	_ = file.Close()
	return !errors.Is(err, os.ErrNotExist)
}

func stepsBelow(dir, path string) (_ []string, isBelow bool) {
	relative, err := filepath.Rel(dir, path)
	return strings.Split(relative, string(filepath.Separator)), err == nil && filepath.IsLocal(relative)
}

func hasDotStep(steps []string) bool {
	return slices.ContainsFunc(steps, func(step string) bool { return strings.HasPrefix(step, ".") })
}

// openWithoutLinks refuses a step that has become a link since it was resolved, as that may lead to a dot-file.
func openWithoutLinks(root *os.Root, steps []string) (*os.File, error) {
	expected, err := root.Lstat(steps[0])
	if err != nil {
		return nil, err
	}
	if len(steps) > 1 {
		next, err := root.OpenRoot(steps[0])
		if err != nil {
			return nil, err
		}
		defer next.Close()
		if opened, err := next.Stat("."); err != nil || !os.SameFile(expected, opened) {
			return nil, ErrOutside
		}
		return openWithoutLinks(next, steps[1:])
	}
	if !expected.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := root.OpenFile(steps[0], os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(expected, opened) {
		_ = file.Close()
		return nil, ErrOutside
	}
	return file, nil
}
