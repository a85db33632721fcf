package source

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

var errOutside = errors.New("it leads outside the model's folder (--root allows a wider one)")

// bounds holds the folders that may be read. References start from folder, and are refused if it is empty.
type bounds struct{ folder, root string }

// locate turns a name into a path, judging only its text, so that a refusal does not tell whether
// the file exists.
func (b bounds) locate(name string) (string, error) {
	name = strings.ReplaceAll(name, `\`, "/")
	scheme, _, isURL := strings.Cut(name, "://")
	switch {
	case isURL && strings.EqualFold(scheme, "file"):
		return "", errors.New("it is a file: URL; refer to the file by its path from the model")
	case isURL && !strings.Contains(scheme, "/"), strings.HasPrefix(name, "//"):
		return "", errors.New("it is remote, and nothing is fetched; download it and refer to it by its path from the model")
	case b.folder == "":
		return "", errors.New("a model read from memory can refer to files only if it is given a root folder")
	}
	path := filepath.FromSlash(name)
	switch {
	case filepath.IsAbs(path):
		path = filepath.Clean(path)
	case strings.HasPrefix(name, "/"), strings.Index(name, ":/") == 1: // absolute on another system
		return "", errOutside
	case filepath.IsLocal(path):
		return filepath.Join(b.folder, path), nil
	default:
		path = filepath.Join(b.folder, path)
	}
	if _, _, err := b.within(path, filepath.Abs); err != nil {
		return "", err
	}
	return path, nil
}

// read opens a file that lies in a readable folder once links are followed. Following them takes a
// system call for each element of a path, so it first tries the usual case, which needs none.
func (b bounds) read(path string) ([]byte, error) {
	if name, err := filepath.Rel(b.folder, path); err == nil && filepath.IsLocal(name) {
		if data, err := readInside(b.folder, name); err == nil {
			return data, nil
		}
	}
	folder, name, err := b.within(path, followLinks)
	if err != nil {
		return nil, withoutPath(err)
	}
	return readInside(folder, name)
}

// readInside refuses a name that leads out of folder, even by a link that has just appeared.
func readInside(folder, name string) ([]byte, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer root.Close()
	return readRegular(root.OpenFile, name)
}

// within finds the readable folder that holds path, and path's name in it, once both are resolved.
func (b bounds) within(path string, resolve func(string) (string, error)) (folder, name string, err error) {
	if path, err = resolve(path); err != nil {
		return "", "", err
	}
	for _, folder := range []string{b.folder, b.root} {
		if folder == "" {
			continue
		}
		if folder, err = resolve(folder); err != nil {
			continue
		}
		if name, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(name) {
			return folder, name, nil
		}
	}
	return "", "", errOutside
}

func followLinks(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
