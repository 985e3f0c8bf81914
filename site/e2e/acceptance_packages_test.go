//go:build acceptance

package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/pkg/imagefile"
)

const vite = "vite@8.4.6"

func shell(t *testing.T, folder, commands string) string {
	t.Helper()
	process := exec.CommandContext(t.Context(), "sh", "-ec", commands)
	process.Dir = folder
	output, err := process.CombinedOutput()
	require.NoError(t, err, "%s\n%s", commands, output)
	return string(output)
}

func project(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
	}
	return folder
}

// repository returns a git repository of the working tree, with none of what is ignored.
func repository(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	shell(t, "../..", fmt.Sprintf(`git ls-files -co --exclude-standard | while read -r f; do [ ! -e "$f" ] || echo "$f"; `+
		`done | tar cf - -T - | tar xf - -C %q`, folder))
	shell(t, folder, `git init -qb main; git add -A; git -c user.name=test -c user.email=test@example.org commit -qm `+
		`all; git tag v0.0.1`)
	return folder
}

func serveFolder(t *testing.T, folder string) string {
	t.Helper()
	host := httptest.NewServer(http.FileServer(http.Dir(folder)))
	t.Cleanup(host.Close)
	return host.URL
}

func (u user) denoisesByOneClick() {
	u.t.Helper()
	u.click("Try it")
	u.status("^Done")
	assertDenoised(u.t, u.savedPicture("Save"))
}

func TestAcceptanceTheEmbedWorksInDocsGenerators(t *testing.T) {
	const demos = `<fmps-demo model="fmps/models/photo/" task="denoise" src="fmps/examples/scene-noisy.png"
   alt="Three balls, with noise"></fmps-demo>
   <fmps-demo model="fmps/models/faces/" task="prompt"></fmps-demo>`
	mkdocs := func(theme string) map[string]string {
		return map[string]string{
			"mkdocs.yml": "site_name: Manual\ntheme: " + theme +
				"\nextra_javascript:\n  - {path: fmps/fmps.js, type: module}\n",
			"docs/index.md": "# Noise\n\n" + demos, "docs/next.md": "# Next",
		}
	}
	for name, c := range map[string]struct {
		files       map[string]string
		site, build string
	}{
		"mkdocs":   {mkdocs("{name: mkdocs, highlightjs: false}"), "docs/fmps", "mkdocs build --strict"},
		"material": {mkdocs("{name: material, font: false}"), "docs/fmps", "mkdocs build --strict"},
		"sphinx": {map[string]string{
			"conf.py": `html_extra_path = ["extra"]`,
			"index.rst": "Noise\n=====\n\n.. raw:: html\n\n   <script type=\"module\" src=\"fmps/fmps.js\"></script>\n   " +
				demos,
		}, "extra/fmps", "sphinx-build -W . site"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := project(t, c.files)
			programs, err := filepath.Abs("../../.cache/venv/bin")
			require.NoError(t, err)
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, c.site)), 0o755))
			require.NoError(t, serverAlone(t, "-export", filepath.Join(folder, c.site)).Run())
			shell(t, folder, fmt.Sprintf("%q/%s", programs, c.build))
			u := newUser(t, serveFolder(t, filepath.Join(folder, "site")))
			u.click("Try it")
			u.status("^Done")
			u.fill("prompt", "no sunglasses")
			assert.Equal(t, "no sunglasses", ask[string](u, `all("[name=prompt]").at(-1).value`))
			ask[any](u, `all("fmps-demo")[1].remove()`)
			u.denoisesByOneClick()
			assert.NotRegexp(t, "faces|photo", ask[string](u, `all("a").map(({ href }) => href).join()`), "no card is a page")

			axe, err := os.ReadFile("../../node_modules/axe-core/axe.min.js")
			require.NoError(t, err)
			await[any](u.tab, t, string(axe)+";0")
			assert.Empty(t, ask[[]string](u, `axe.run("fmps-demo").then((r) => r.violations.map((v) => v.id))`))
			u.photograph(name)
		})
	}
}

func TestAcceptanceTheNpmPackageWorksInVite(t *testing.T) {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	packed := t.TempDir()
	shell(t, root, fmt.Sprintf("npm pack --silent --pack-destination %q", packed))
	for name, source := range map[string]string{"tarball": packed + "/*.tgz", "git": "git+file://" + repository(t)} {
		t.Run(name, func(t *testing.T) {
			app := project(t, map[string]string{
				"package.json": `{"type": "module"}`,
				"index.html": `<script type="module" src="main.ts"></script><fmps-demo model="models/photo/" task="denoise" ` +
					`src="noisy.png"></fmps-demo>`,
				"main.ts": `import "fmps";
					import { load, type Model } from "fmps";
					document.querySelector("fmps-demo")?.addEventListener("result",
						({ detail }) => console.log(detail.pictures.length));
					// @ts-expect-error: The declarations know the methods.
					export const wrong = () => load("m").then((model: Model) => model.sample({ method: "none" }));`,
			})
			shell(t, app, fmt.Sprintf(`npm install --no-audit --no-fund %s %s
				mkdir public; cp -r node_modules/fmps/models public; cp %[3]q/site/examples/scene-noisy.png public/noisy.png
				%[3]q/node_modules/.bin/tsc --noEmit --strict --module nodenext main.ts
				npx vite build`, source, vite, root))
			assert.Contains(t, shell(t, app, `node -e 'import("fmps").then((m) => console.log(typeof m.load))'`), "function",
				"a server may import it")
			newUser(t, serveFolder(t, filepath.Join(app, "dist"))).denoisesByOneClick()
		})
	}
}

func TestAcceptanceGoInstallsTheCommand(t *testing.T) {
	folder, module := t.TempDir(), "github.com/fmps/fmps"
	require.NoError(t, imagefile.Write(filepath.Join(folder, "in.png"),
		imagefile.Picture{Image: example(t, "scene-noisy")}))
	// A cache of its own keeps this made-up version out of the real one, which still serves the dependencies.
	cache := strings.TrimSpace(shell(t, ".", "go mod download; go env GOMODCACHE"))
	shell(t, folder, fmt.Sprintf(`export GOBIN="$PWD" GOMODCACHE="$PWD/modules" GOFLAGS="-modcacherw -trimpath"
		export GOPRIVATE=%[1]s GOSUMDB=off GOPROXY="file://%[3]s/cache/download,$(go env GOPROXY)"
		export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=url.file://%[2]s.insteadOf GIT_CONFIG_VALUE_0=https://%[1]s
		go install %[1]s/cmd/fmps@v0.0.1
		./fmps denoise in.png -o out.png`, module, repository(t), cache))
	result, err := imagefile.Read(filepath.Join(folder, "out.png"))
	require.NoError(t, err)
	assertDenoised(t, result.Image)
}
