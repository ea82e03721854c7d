package config

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/adrg/xdg"

	configfile "mcp-cli/internal/config/file"
	"mcp-cli/internal/store"
	"mcp-cli/internal/trust"
)

// Project returns the real path of the project that holds the working folder, or "". That is the nearest folder
// upward with a .git, or with a config that was trusted. The home folder, and any above it, is never one.
func Project() (string, error) {
	records, err := trust.Load()
	return findProject(records, workingFolder()), err
}

// workingFolder returns its real path. os.Getwd would prefer $PWD, which may lead through symlinks.
func workingFolder() string {
	folder, _ := syscall.Getwd()
	if runtime.GOOS != "windows" {
		return folder
	}
	// Windows keeps it as it was typed, with short names and in any case.
	resolved, _ := filepath.EvalSymlinks(folder)
	return cmp.Or(resolved, folder)
}

func findProject(records trust.Records, start string) string {
	for folder := range foldersUpFrom(start) {
		if !hasTrustedConfig(records, folder) && !hasGit(folder) {
			continue
		}
		if holdsHome(folder) {
			return ""
		}
		return folder
	}
	return ""
}

// isBelowTrustedConfig takes no system call, so it spares most commands the search for their project.
func isBelowTrustedConfig(records trust.Records, start string) bool {
	for folder := range foldersUpFrom(start) {
		if hasTrustedConfig(records, folder) {
			return true
		}
	}
	return false
}

// foldersUpFrom yields an absolute path and its parents, without the root.
func foldersUpFrom(start string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for folder := start; filepath.IsAbs(folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			if !yield(folder) {
				return
			}
		}
	}
}

// hasTrustedConfig is also true if the config has changed or gone since.
func hasTrustedConfig(records trust.Records, folder string) bool {
	path := filepath.Join(folder, configfile.Name)
	return records[path].SHA256 != "" && !isUsersOwn(path)
}

// isUsersOwn reports whether a real path is one of the places of the user's own config.
func isUsersOwn(path string) bool {
	for _, place := range configfile.UserPaths() {
		// Comparing the names first spares most callers the resolving of links.
		if filepath.Base(place) == filepath.Base(path) && isSameFolder(place, path) {
			return true
		}
	}
	return false
}

func isSameFolder(place, path string) bool {
	return place == path || store.IsFile(place) && trust.RealPath(place) == path
}

func hasGit(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git")) // In a linked work tree it is a file.
	return err == nil
}

// holdsHome reports whether a folder is the home folder, or above it. It compares the folders themselves, since on
// macOS one has several real paths: in another case, and under /System/Volumes/Data.
func holdsHome(folder string) bool {
	home, err := filepath.EvalSymlinks(xdg.Home)
	if err != nil {
		home = xdg.Home
	}
	info, err := os.Stat(folder)
	for above := range foldersUpFrom(home) {
		if other, otherErr := os.Stat(above); err == nil && otherErr == nil && os.SameFile(info, other) {
			return true
		}
	}
	return false
}
