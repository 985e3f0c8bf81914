package cpu

import (
	"slices"
	"strings"
	"sync"
	"text/scanner"

	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/internal/compile/wasm"
	"github.com/fmps/fmps/pkg/graph"
	"github.com/fmps/fmps/shaders"
)

// This file parses the little of WGSL that the formulas and math.wgsl are written in, so that each is written once:
// expressions, let, var, assignments, return, and loops of a constant length. Calls are inlined and loops unrolled.
// All its input is part of the program, so a construct that it lacks is a panic, which the tests would find.

// library has the tokens of each function, from its first parameter on.
var library = sync.OnceValue(func() map[string][]string {
	functions, tokens := map[string][]string{}, tokenize(string(shaders.Math+shaders.Builtins))
	for i, token := range tokens {
		if token == "fn" {
			functions[tokens[i+1]] = tokens[i+3:]
		}
	}
	return functions
})

var formulaTokens = sync.OnceValue(func() map[graph.Op][]string {
	tokens := map[graph.Op][]string{}
	for op, formula := range ir.Formulas {
		tokens[op] = tokenize(formula.With(argumentNames[:strings.Count(formula.Text, "%")]) + ";")
	}
	return tokens
})

var argumentNames = []string{"a", "b", "c", "d"}

var longOperators = strings.Fields("<< >> <= >= == != += ^= ++ ->")

func tokenize(source string) (tokens []string) {
	var s scanner.Scanner
	for s.Init(strings.NewReader(source)); s.Scan() != scanner.EOF; {
		token := s.TokenText()
		pair := token + string(s.Peek())
		if slices.Contains(longOperators, pair) || (isNumber(token) && s.Peek() == 'u') {
			token = pair
			s.Next()
		}
		tokens = append(tokens, token)
	}
	return tokens
}

func isNumber(token string) bool { return token[0] >= '0' && token[0] <= '9' }

// apply appends the code of an elementwise primitive to a function.
func (f *function) apply(op graph.Op, args []wasm.Vec) wasm.Vec {
	p := &parser{function: f, tokens: formulaTokens()[op], scope: map[string]operand{}}
	for i, arg := range args {
		p.scope[argumentNames[i]] = operand{code: arg}
	}
	return f.Vec(p.expression(0).code)
}

type parser struct {
	*function
	tokens []string // those that are left
	scope  map[string]operand
}

func (p *parser) next() string {
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *parser) accept(token string) bool {
	if p.tokens[0] != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) skipPast(token string) {
	for !p.accept(token) {
		p.next()
	}
}

// named keeps an operand in a local, so that it is computed once.
func (p *parser) named(x operand) operand {
	if !x.constant {
		x.code, x.factors = p.Vec(x.code), nil
	}
	return x
}

// block parses statements up to a closing brace or a return, and gives what is returned.
func (p *parser) block() (result operand) {
	for !p.accept("}") {
		switch word := p.next(); word {
		case "return":
			return p.expression(0)
		case "for":
			p.loop()
			continue
		case "let", "var":
			name := p.next()
			p.skipPast("=")
			p.scope[name] = p.named(p.expression(0))
		default:
			operator := strings.TrimSuffix(p.next(), "=")
			value := p.expression(0)
			if operator != "" {
				value = p.binary(operator, p.scope[word], value)
			}
			p.scope[word] = p.named(value)
		}
		p.skipPast(";")
	}
	return result
}

// loop unrolls one that counts from 0, and whose body does not read the counter.
func (p *parser) loop() {
	p.skipPast("<")
	count := p.literal(p.next()).number
	p.skipPast("{")
	body := p.tokens
	for range int(count) {
		p.tokens = body
		p.block()
	}
}

var precedence = map[string]int{
	"|": 1, "^": 1, "&": 1,
	"==": 2, "!=": 2, "<": 2, ">": 2, "<=": 2, ">=": 2,
	"<<": 3, ">>": 3,
	"+": 4, "-": 4,
	"*": 5, "/": 5, "%": 5,
}

// expression parses as far as the operators bind more tightly than a level.
func (p *parser) expression(level int) operand {
	left := p.primary()
	for precedence[p.tokens[0]] > level {
		operator := p.next()
		left = p.binary(operator, left, p.expression(precedence[operator]))
	}
	return left
}

func (p *parser) primary() operand {
	token := p.next()
	switch {
	case token == "-":
		return p.negated(p.primary())
	case token == "(":
		return p.arguments()[0]
	case token == "bitcast":
		p.skipPast("<")
		to := map[string]kind{"Value": floats, "Bits": uints}[p.next()]
		p.skipPast("(")
		return operand{code: p.arguments()[0].code, kind: to}
	case isNumber(token):
		return p.literal(token)
	case p.accept("("):
		return p.call(token, p.arguments())
	}
	variable, known := p.scope[token]
	if !known {
		panic("cpu: a formula has the unknown name " + token)
	}
	return variable
}

func (p *parser) arguments() (args []operand) {
	for !p.accept(")") {
		args = append(args, p.expression(0))
		p.accept(",")
	}
	return args
}

func (p *parser) call(name string, args []operand) operand {
	tokens, defined := library()[name]
	if !defined {
		return p.builtin(name, args)
	}
	callee := &parser{function: p.function, tokens: tokens, scope: map[string]operand{}}
	for _, arg := range args {
		callee.scope[callee.next()] = p.named(arg)
		callee.tokens = callee.tokens[3:] // a colon, a type, and a comma or a parenthesis
	}
	callee.skipPast("{")
	return callee.block()
}
