package outside

import (
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/zip"
)

// These are the ways in which a module that builds can't be fetched or
// installed. .ci/installation does the real thing, which takes minutes.
func TestTheModuleCanBeFetched(t *testing.T) {
	if _, err := zip.CheckDir("../.."); err != nil {
		t.Errorf("go get would refuse the module's files: %v", err)
	}
	mod, err := modfile.Parse("go.mod", []byte(read(t, "../../go.mod")), nil)
	if err != nil {
		t.Fatal(err)
	}
	if len(mod.Replace)+len(mod.Exclude) > 0 {
		t.Error("go install would refuse the replace or exclude directives of go.mod")
	}
}
