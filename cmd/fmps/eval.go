package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fmps/fmps/internal/evaluate"
	"github.com/fmps/fmps/internal/evaluate/metrics"
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
)

// paperNoise is the paper's deviation of 0.05 on a range from -1 to 1.
const paperNoise = 0.025

var restorations = fmps.Restorations()

type evalCommand struct {
	Folder   string            `arg:"" name:"dir" help:"A folder of clean pictures. If the model's size is fixed, each is cropped and shrunk to it."`
	Task     string            `required:"" placeholder:"T" help:"inpaint, upscale, deblur, denoise, colorize, solve, or a guide such as sketch."`
	Method   []evaluate.Method `default:"default" placeholder:"M" help:"Any of default, unguided, ${methods}, each perhaps with settings of its own, as in dps:steps=20."`
	Output   string            `short:"o" placeholder:"DIR" help:"A folder for the table, JSON, a contact sheet and every result. A second run goes on where the first stopped."`
	Limit    uint              `placeholder:"N" help:"Use only the first N pictures, by name."`
	Count    *int              `placeholder:"N" help:"Results for each picture. With 2 or more, their variety is scored."`
	Features string            `placeholder:"FILE" help:"A guide's .json or an ONNX file, whose outputs give a perceptual distance and KID."`
	Real     string            `placeholder:"DIR" help:"The pictures that KID takes for real, in place of the clean ones."`
	Network  string            `placeholder:"FILE" help:"The task's guide or operator, in place of the model's own."`
	factorFlag
	blurFlags
	samplerFlags
}

// Validate refuses a flag that would be ignored.
func (cmd evalCommand) Validate() error {
	switch {
	case (cmd.Task != "upscale" && cmd.Factor != fmps.DefaultFactor) ||
		(cmd.Task != "deblur" && cmd.blurFlags != blurFlags{}):
		return errors.New("--factor goes only with upscale, and --sigma and --kernel only with deblur")
	case cmd.Network != "" && slices.Contains(restorations, cmd.Task):
		return errors.New("--network goes only with solve or a guide")
	case cmd.Real != "" && cmd.Features == "":
		return errors.New("--real needs --features")
	default:
		return nil
	}
}

func (cmd evalCommand) Run(ctx context.Context, c console, on fmps.Device) error {
	byDefault := models.Faces
	if slices.Contains(restorations, cmd.Task) {
		byDefault = models.Photo
	}
	model, folder, err := loadModel(cmp.Or(cmd.Model, byDefault), on)
	if err != nil {
		return err
	}
	defer model.Close()
	var opened networks
	defer opened.close()
	study := evaluate.Study{Model: model, Title: cmd.title(), Options: cmd.options()}
	study.Options.Noise, study.Options.Count = cmp.Or(cmd.Noise, new(paperNoise)), cmd.Count
	study.Options.OnNotice = c.onceEach()
	if study.Task, err = cmd.task(model, folder, &opened); err != nil {
		return err
	}
	if study.Features, err = opened.open(cmd.Features); err != nil {
		return err
	}
	pictures, err := studied(c, cmd.Folder, model.Config())
	if err != nil {
		return err
	}
	if cmd.Limit > 0 {
		pictures = pictures[:min(uint(len(pictures)), cmd.Limit)]
	}
	if cmd.Output != "" {
		if study.Store, err = cmd.openStore(ctx, model, folder, opened); err != nil {
			return err
		}
	}
	reals, err := cmd.reals(ctx, c, study)
	if err != nil {
		return err
	}

	bar := newProgressBar(c.log)
	report, err := study.Run(ctx, pictures, cmd.Method, bar.show)
	bar.clear()
	if err != nil {
		return err
	}
	report.Summarize(reals)
	if study.Store != nil {
		err = study.Store.Save(report)
	}
	return errors.Join(err, show(c, report, len(pictures)))
}

func (cmd evalCommand) title() string {
	if cmd.Task == "solve" || slices.Contains(restorations, cmd.Task) {
		return cmd.Task
	}
	return fmt.Sprintf("matching by the guide %q", cmd.Task)
}

func show(c console, report *evaluate.Report, pictures int) error {
	failures := slices.Clone(report.Skipped)
	if len(report.Skipped) > 0 {
		failures = append(failures, fmt.Sprintf("%d of %d pictures could not be used", len(report.Skipped), pictures))
	}
	for _, row := range report.Methods {
		if row.Failure != "" {
			failures = append(failures, fmt.Sprintf("method %s failed on %s", row.Label, row.Failure))
		}
	}
	if slices.ContainsFunc(report.Methods, func(row *evaluate.Row) bool { return row.Scores != nil }) {
		c.printf("%s\nTask: %s. Model: %s. Pictures: %d. Adapter: %s.\n",
			report.Table(), report.Task, printable(report.Model), pictures-len(report.Skipped), report.Adapter)
	}
	if len(failures) > 0 {
		return errors.New(strings.Join(failures, "; "))
	}
	return nil
}

func (cmd evalCommand) task(model *fmps.Model, folder fs.FS, opened *networks) (evaluate.Task, error) {
	network, err := opened.open(cmd.Network)
	if err != nil {
		return evaluate.Task{}, err
	}
	config := model.Config()
	switch _, isGuide := config.Guides[cmd.Task]; {
	case cmd.Task == "inpaint":
		return evaluate.Inpainting(), nil
	case cmd.Task == "upscale":
		return evaluate.Upscaling(cmd.Factor), nil
	case cmd.Task == "deblur":
		blur, err := cmd.blur()
		if blur.Sigma == nil && blur.Kernel == nil { // The restoration is told the blur.
			blur.Sigma = new(fmps.DefaultSigma)
		}
		return evaluate.Measuring(blur.Apply, func(y image.Image) fmps.Condition { return fmps.Deblur(y, blur) }), err
	case cmd.Task == "denoise":
		return evaluate.Measuring(fmps.Unchanged, fmps.Denoise), nil
	case cmd.Task == "colorize":
		return evaluate.Measuring(fmps.Luma, fmps.Colorize), nil
	case cmd.Task == "solve" && (network != nil || config.Operator != nil):
		if network == nil {
			network, err = opened.openIn(folder, config.Operator.Network)
		}
		return evaluate.Measuring(network.Apply, func(y image.Image) fmps.Condition {
			return fmps.Solve(y).Using(network)
		}), err
	case cmd.Task == "solve":
		return evaluate.Task{}, fmt.Errorf("model %s names no operator; give one with --network", config.Name)
	case isGuide || network != nil:
		return evaluate.Matching(model, cmd.Task, network), nil
	default:
		return evaluate.Task{}, fmt.Errorf("model %s has no task %q; choose from %s, or give --network",
			config.Name, cmd.Task, strings.Join(slices.Concat(restorations, slices.Sorted(maps.Keys(config.Guides))), ", "))
	}
}

func (cmd evalCommand) reals(ctx context.Context, c console, study evaluate.Study) ([]metrics.Item, error) {
	if cmd.Real == "" {
		return nil, nil
	}
	pictures, err := studied(c, cmd.Real, study.Model.Config())
	if err != nil {
		return nil, err
	}
	return study.Real(ctx, pictures)
}

// openStore takes a fingerprint of the program, the adapter, the task and every file that it reads.
func (cmd evalCommand) openStore(
	ctx context.Context, model *fmps.Model, folder fs.FS, opened networks,
) (*evaluate.Store, error) {
	adapter, noAdapter := model.Adapter(ctx)
	program, noProgram := os.Executable()
	names, err := model.Files(ctx)
	if err = cmp.Or(noAdapter, noProgram, err); err != nil {
		return nil, err
	}
	sources := append([]source{{folder, names}, fileSource(program)}, opened.sources...)
	if cmd.Kernel != "" {
		sources = append(sources, fileSource(cmd.Kernel))
	}
	hash := sha256.New()
	for _, source := range sources {
		for _, name := range source.names {
			file, err := source.folder.Open(name)
			if err != nil {
				return nil, err
			}
			_, err = io.Copy(hash, file)
			if err := errors.Join(err, file.Close()); err != nil {
				return nil, err
			}
		}
	}
	return evaluate.OpenStore(cmd.Output, cmd.title(),
		fmt.Sprintf("%x %s %d %v", hash.Sum(nil), adapter, cmd.Factor, *cmp.Or(cmd.Sigma, new(0.0))))
}

// studied returns a folder's pictures. A text file with a picture's name holds its prompt.
func studied(c console, folder string, config fmps.Config) (pictures []evaluate.Picture, err error) {
	names, err := picturesIn(c, folder)
	for _, name := range names {
		pictures = append(pictures, evaluate.Picture{Name: filepath.Base(name), Read: func() (*fmps.Array, string, error) {
			numbers, err := readNumbers(name, config)
			prompt, _ := os.ReadFile(stem(name) + ".txt") // Most have none.
			return numbers, strings.Trim(string(prompt), "\uFEFF \t\r\n"), err
		}})
	}
	return pictures, err
}
