package e2e_test

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/pkg/fmps"
)

var update = flag.Bool("update", false, "rewrite src/api/constants.ts")

func constantsInTypeScript() string {
	text := fmt.Sprintf(`// Code generated from package fmps by "go test ./site/e2e -run Constants -update". DO NOT EDIT.

export const MAX_PIXELS = %d;
export const MAX_SIDE = %d;
export const DEFAULT_FACTOR = %d;

export const METHODS = [
  "%s",
] as const;

/** Each defaults to the model's best for the conditions. */
export interface SamplerSettings {
`, fmps.MaxPixels, fmps.MaxSide, fmps.DefaultFactor, strings.Join(fmps.Methods(), "\",\n  \""))
	var keys []string
	for field := range reflect.TypeFor[fmps.Settings]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
		kind := "number"
		if key == "method" {
			kind = "(typeof METHODS)[number]"
		}
		text += fmt.Sprintf("  /** %s */\n  %s?: %s;\n", field.Tag.Get("help"), key, kind)
	}
	return text + fmt.Sprintf("}\n\nexport const SAMPLER_SETTINGS = [\"%s\"] as const;\n", strings.Join(keys, `", "`))
}

func TestTheConstantsInTypeScriptAreGos(t *testing.T) {
	const file = "../src/api/constants.ts"
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(constantsInTypeScript()), 0o644))
	}
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, constantsInTypeScript(), string(text), "run go test ./site/e2e -run Constants -update")
}
