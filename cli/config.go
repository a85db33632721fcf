package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/spf13/pflag"

	"github.com/meshexport/meshexport/exporter"
	"github.com/meshexport/meshexport/internal/source"
)

const defaultConfig = "config.toml"

// readConfig takes from a TOML file each setting that no flag gave. The whole file must be right,
// even what a flag overrides, and it must exist if the user named it.
func (s *settings) readConfig(path string, named bool, formats *exporter.Registry) error {
	data, err := os.ReadFile(path)
	if path == "" || !named && errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}

	var values map[string]any
	alone := newSettings()
	if _, err = toml.Decode(string(source.Text(data)), &values); err == nil {
		if err = alone.apply(values); err == nil {
			err = alone.validate(formats)
		}
	}
	if err != nil {
		hint := ""
		if !named {
			hint = ` (if the file is another program's, --config "" ignores it)`
		}
		return fmt.Errorf("%s: %s%s", path, strings.TrimPrefix(err.Error(), "toml: "), hint)
	}

	// These two are ways to say one thing, so a flag for either beats both keys.
	if s.flags.Changed("time") || s.flags.Changed("fps") {
		delete(values, "time")
		delete(values, "fps")
	}
	if root, ok := values["root"].(string); ok && root != "" && !filepath.IsAbs(root) {
		values["root"] = filepath.Join(filepath.Dir(path), root)
	}
	return s.apply(values)
}

// apply sets the flags that the command line did not, and leaves them marked as unchanged.
func (s *settings) apply(values map[string]any) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		flag := s.flags.Lookup(key)
		if flag == nil {
			var keys []string
			s.flags.VisitAll(func(f *pflag.Flag) { keys = append(keys, f.Name) })
			return fmt.Errorf("unknown key %q; the keys are %s", key, strings.Join(keys, ", "))
		}
		if !flag.Changed {
			if err := setFromTOML(flag.Value, values[key]); err != nil {
				return fmt.Errorf("%s is %s; %w", key, spell(values[key]), err)
			}
		}
	}
	return nil
}

// setFromTOML gives a flag's parser the text of a value or, for a list, of each element.
func setFromTOML(to pflag.Value, value any) error {
	need := map[string]string{"bool": "true or false", "int": "a whole number", "float64": "a number"}[to.Type()]
	elements, isList := value.([]any)
	if !isList {
		elements = []any{value}
	} else if to.Type() != "stringSlice" && !strings.HasSuffix(to.Type(), "List") {
		return errors.New("it must be one value, not a list")
	}
	for _, element := range elements {
		var err error
		switch element.(type) {
		case string, bool, int64, float64:
			if names, ok := to.(pflag.SliceValue); ok && isList {
				err = names.Append(fmt.Sprint(element)) // which keeps a comma in a name
			} else {
				err = to.Set(fmt.Sprint(element))
			}
		default:
			err = errors.New("it must be text, a number, true or false")
		}
		if err != nil && need != "" {
			return errors.New("it must be " + need)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func spell(value any) string {
	switch value.(type) {
	case string:
		return fmt.Sprintf("%q", value)
	case map[string]any, []map[string]any:
		return "a table"
	}
	return fmt.Sprint(value)
}
