"""The pieces of Go's syntax that this check recognizes, as patterns over blanked code.

Two habits keep them fast. Repeats are possessive (`*+`, `(?>...)`), so that none backtracks. And a
pattern opens with a literal, and looks behind only after it, as in `var\\b(?<!\\wvar)`, because a
search for a literal is many times quicker.
"""

import re

# `(a, f(b, g(c)))`, up to three levels deep.
_INNERMOST = r"\( [^()]*+ \)"
_NESTED = rf"\( (?> (?: [^()]++ | {_INNERMOST} )* ) \)"
_PARENTHESES = rf"\( (?> (?: [^()]++ | {_NESTED} )* ) \)"
PARENTHESES = re.compile(_PARENTHESES, re.VERBOSE)

# `[3]` or `[map[string]T]`.
_SQUARE_BRACKETS = r"\[ (?> (?: [^\[\]\n]++ | \[ [^\[\]\n]*+ \] )* ) \]"

# `Close(` follows a receiver. In `func(a int) error {`, what follows the brackets is a result.
_BEFORE_METHOD_NAME = r"(?! func\b | map\b ) (?= \w++ (?: \[ [^\]\n]*+ \] )? [ ]* \( )"

# Go has named functions only at the top level, but `var` and the others may be local.
DECLARATION = re.compile(
    rf"""
    \n [ \t]*+
    (?: func
        (?: [ ]+ | \s* \( (?P<receiver> [^()\n]*+ ) \) [ ]* {_BEFORE_METHOD_NAME} )
        (?P<name> \w++ ) [ ]* [(\[]             # func (s *store) Close(
      | (?P<keyword> var | type | const ) \b
    )
    """,
    re.VERBOSE,
)

_PART_OF_RESULTS = rf"""
    (?: interface | struct ) [ ]? \{{ [^{{}}]*+ \}}
    | {_SQUARE_BRACKETS}
    | {_PARENTHESES}
    | [\w.*<\- ]
"""
# From `func` to the brace of its body: `func (s *store) Get(key string) ([]byte, error) {`.
SIGNATURE = re.compile(
    rf"""
    func\b (?<! [\w\]]func ) [ ]*                       # Not the type in []func(){{a, b}}
    (?: \( [^()\n]*+ \) [ ]* {_BEFORE_METHOD_NAME} )?   # The receiver
    \w*+ (?: \[ [^(\n]*+ )? [ ]*                        # The name and type parameters
    (?P<parameters> {_PARENTHESES} )
    (?P<results> (?> (?: {_PART_OF_RESULTS} ){{0,200}} ) )
    \{{
    """,
    re.VERBOSE,
)

# From the start of a statement to its operator: `} else if got, err :=`.
ASSIGNMENT = re.compile(
    r"""
    [\n{;] [ \t]*+ (?: \}? [ ]* else [ ]+ )?
    (?: (?P<keyword> if | for | switch | case | var | const | type ) [ ]++ )?
    (?! (?: return | case | if | for ) \b )
    (?P<targets> [\w*] [\w.,*\[\]" ]*+ )        # *env.items["a"], ok
    (?P<operator> := | =(?!=) | <-(?!chan) )
    """,
    re.VERBOSE,
)

# The operator in `client = connect(ctx)`, and that in `queue <- ctx`.
EQUALS_SIGN = re.compile(
    r"""
    = (?<! [:=!<>]= ) (?! = )
    (?<! \terr[ ]= ) (?<! _,[ ]err[ ]= ) (?<! \t_[ ]= )     # These targets hold no context,
    (?! [ ] (?: ["\d] | true | false | nil\b ) )            # and nor do constants.
    """,
    re.VERBOSE,
)
SEND = re.compile(r"<- (?<= [\w\]] [ ] <- )", re.VERBOSE)

# `server.Start(ctx)`: a method whose name says that its receiver keeps the context.
KEEPING_CALL = re.compile(
    r"""
    \. (?<! [Tt]racer\. )                       # OpenTelemetry's Start only opens a span.
    (?P<method> Start|Run|Serve|Init|Bind|Store|LoadOrStore|SetContext|ExecuteContext ) \(
    (?= [^\n{]{0,80} (?: [cC]tx | [cC]ontext ) )
    """,
    re.VERBOSE,
)

VAR = re.compile(r"var\b (?<! \wvar ) \s* (?P<group> \( )?", re.VERBOSE)
NAMES = re.compile(r"\w+ (?: [ ]* , [ ]* \w+ )*", re.VERBOSE)  # got, want
CLAUSE = re.compile(r"\n [ \t]*+ (?: case\b | default: )", re.VERBOSE)
WORD = re.compile(r"\w+")
