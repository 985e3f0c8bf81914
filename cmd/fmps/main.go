// Command fmps generates and restores pictures, and checks and scores models.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"strings"
	"syscall"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
)

type commands struct {
	Device fmps.Device `enum:"auto,gpu,cpu," default:"auto" env:"FMPS_DEVICE" help:"Where to run: gpu, cpu, or auto for a real GPU and otherwise the CPU."`

	Generate generateCommand `cmd:"" help:"Draw new pictures."`
	Inpaint  inpaintCommand  `cmd:"" help:"Fill a hole in a picture."`
	Upscale  upscaleCommand  `cmd:"" help:"Enlarge a picture (super-resolution)."`
	Deblur   deblurCommand   `cmd:"" help:"Undo a blur."`
	Denoise  denoiseCommand  `cmd:"" help:"Remove noise and JPEG artefacts."`
	Colorize colorizeCommand `cmd:"" help:"Colour a grey picture."`
	Solve    solveCommand    `cmd:"" help:"Solve an inverse problem with a forward operator of your own."`
	Check    checkCommand    `cmd:"" help:"Compare exports with their expected numbers, on this device."`
	Pack     packCommand     `cmd:"" help:"Make a model folder from an ONNX file."`
	Train    trainCommand    `cmd:"" help:"Fine-tune a model on a folder of pictures."`
	Eval     evalCommand     `cmd:"" help:"Degrade, restore and score a folder of pictures."`
}

// console is where a command writes: results to out, and progress and notices to log.
type console struct{ out, log io.Writer }

func (c console) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(c.out, format, args...) // A closed pipe ends the process by itself.
}

// notify writes over any progress bar, which draws itself again.
func (c console) notify(notice string) {
	_, _ = fmt.Fprintf(c.log, "%sfmps: %s\n", eraseLine(c.log), printable(notice))
}

// printable keeps a name from a model's file from being taken as a terminal's command, or as a new line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// onceEach returns a function that passes each notice on only the first time.
func (c console) onceEach() func(string) {
	seen := map[string]bool{}
	return func(notice string) {
		if !seen[notice] {
			c.notify(notice)
		}
		seen[notice] = true
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the process at once.
	c := console{os.Stdout, os.Stderr}
	if err := run(ctx, os.Args[1:], c); errors.Is(err, context.Canceled) {
		c.notify("interrupted")
		os.Exit(130)
	} else if err != nil {
		c.notify(err.Error())
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, c console) error {
	var line commands
	parser := kong.Must(&line,
		kong.Name("fmps"),
		kong.Description("Flow Matching Posterior Sampling: steer an image model without retraining it."),
		kong.Writers(c.out, c.log),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.WithHyphenPrefixedParameters(true),
		kong.KindMapper(reflect.Int, decimal), kong.KindMapper(reflect.Uint, decimal),
		kong.KindMapper(reflect.Uint64, decimal),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(c),
		kong.Vars{
			"faces":   models.Faces,
			"photo":   models.Photo,
			"methods": strings.Join(fmps.Methods(), ", "),
			"factor":  fmt.Sprint(fmps.DefaultFactor),
			"steps":   fmt.Sprint(fmps.DefaultTrainingSteps),
			"sigma":   fmt.Sprint(fmps.DefaultSigma),
		},
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w; see fmps --help", err)
	}
	return command.Run(line.Device)
}
