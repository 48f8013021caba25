"""What a plate file may hold. The published JSON Schema comes from these same definitions."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    ModelWrapValidatorHandler,
    PrivateAttr,
    Tag,
    ValidationError,
    model_validator,
)

from illusionlab.errors import unknown
from illusionlab.inputs.schema_errors import located
from illusionlab.inputs.yaml_tree import Items, LineError, Map, Text
from illusionlab.stimuli.angles import MAX_DEGREES, MIN_DEGREES
from illusionlab.stimuli.goal import Direction, Wish

MAX_SHAPES = 20_000
_SPELLINGS = {
    "colour": "color",
    "colours": "colors",
    "grey": "gray",
    "hold_steady": "steady",
    "rectangle": "rect",
    "chequers": "checkers",
}


def _word(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _form(value: Any) -> str:
    return "map" if isinstance(value, dict) else "list" if isinstance(value, list) else "text"


Word = BeforeValidator(_word)
Number = Annotated[float, Field(ge=-1e6, le=1e6)]
Length = Annotated[float, Field(ge=1e-6, le=1e6)]
Share = Annotated[float, Field(ge=0, le=1)]
Pair = tuple[Number, Number]
Area = tuple[Number, Number, Length, Length]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Names = Annotated[list[Name], Field(min_length=1)]
NameOrNames = Annotated[
    Annotated[Name, Tag("text")] | Annotated[Names, Tag("list")],
    Discriminator(_form, custom_error_type="form", custom_error_message="give a name or a list"),
]

MarkEntries = Annotated[
    Annotated[list[Name], Tag("list")] | Annotated[dict[Name, Pair], Tag("map")],
    Discriminator(_form, custom_error_type="list_type"),
]


class Part(BaseModel):
    """Keys are matched whatever their case or spelling."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)
    _line: int | None = PrivateAttr(None)

    @model_validator(mode="wrap")
    @classmethod
    def _read(cls, data: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        if not isinstance(data, Map):
            message = f"expected keys and values here, such as {known[0]}: ..."
            raise LineError(message, getattr(data, "line", None))
        clean = {}
        for typed, value in data.items():
            key = typed.lower().replace("-", "_").replace(" ", "_")
            key = _SPELLINGS.get(key, key)
            if key not in known:
                raise LineError(unknown("key", typed, known), typed.line)
            if key in clean:
                raise LineError(f"{key!r} is given twice", typed.line)
            clean[key] = value
        try:
            part = handler(clean)
        except ValidationError as error:
            raise located(error, clean, data.line) from None
        part._line = data.line
        return part

    @property
    def line(self) -> int | None:
        return self._line

    def one_of(self, *names: str) -> str:
        """Which of these keys is given. Exactly one must be."""
        given = [name for name in names if name in self.model_fields_set]
        if len(given) != 1:
            found = f", not {' and '.join(given)}" if given else ""
            raise LineError(f"give one of {', '.join(names)}{found}", self.line)
        return given[0]

    def only(self, names: set[str], context: str) -> None:
        if stray := sorted(self.model_fields_set - names):
            raise LineError(f"{stray[0].rstrip('_')} does not go with {context}", self.line)


class ColorRule(Part):
    """Bounds on a searched color, a list to choose from, or a way to derive it."""

    lightness: Pair | None = None
    """The least and the most L*, from 0 to 100."""
    chroma: Pair | None = None
    """The least and the most C*."""
    hue: Pair | None = None
    """CIELCh hues in degrees, upward from the first to the second."""
    gray: bool = False
    """Search among grays only."""
    from_: NameOrNames | None = Field(None, alias="from")
    """A list of colors, or a swatch file: .gpl, .ase, or CSS colors as text."""
    mix: tuple[Name, Name] | None = None
    """Between two slots."""
    amount: Share = 0.5
    """With mix: the share of the second slot."""
    multiply: tuple[Name, Name] | None = None
    """The first slot in the shadow of the second."""
    like: Name | None = None
    """Another slot, changed by lighten, saturate and turn."""
    lighten: Number = 0
    """With like: added to L*."""
    saturate: Annotated[float, Field(ge=0, le=100)] = 1
    """With like: multiplies the chroma."""
    turn: Number = 0
    """With like: degrees added to the hue."""


ColorEntry = Annotated[
    Annotated[Name, Tag("text")] | Annotated[Names, Tag("list")] | Annotated[ColorRule, Tag("map")],
    Discriminator(_form),
]


class Repeat(Part):
    """Copies of a shape, each one step on from the last."""

    count: Annotated[int, Field(ge=1, le=MAX_SHAPES)]
    step: Pair


def _listed(value: Any) -> Any:
    return Items([value]) if isinstance(value, Map | Text) else value


class ShapeEntry(Part):
    """One figure and its paint. y runs downward."""

    rect: Area | None = None
    """x, y, width, height."""
    circle: tuple[Number, Number, Length] | None = None
    """x, y, radius."""
    ellipse: Area | None = None
    """x, y, and the radii across and down."""
    ring: tuple[Number, Number, Length, Length] | None = None
    """x, y, inner radius, outer radius."""
    polygon: Annotated[list[Pair], Field(min_length=3)] | None = None
    """Its corners, as [x, y]."""
    stripes: Area | None = None
    """The x, y, width and height to fill with stripes."""
    checkers: Area | None = None
    """The x, y, width and height to fill with checks."""
    mask: Name | None = None
    """A PNG beside this file. Its opaque part is the figure, or if all is opaque its dark part."""
    logo: Name | None = None
    """A PNG or SVG of flat colors beside this file. Its colors are numbered from the one that
    covers most, and each gets the slot COLOR-1, COLOR-2, ... and the target TARGET-1, ..."""
    picture: Name | None = None
    """A photograph beside this file, which takes no color. Veils may lie over it."""
    text: Name | None = None
    """Words in bold, wrapped and centered."""
    at: Area | None = None
    """The x, y, width and height to fit a mask, logo, picture or text in. By default the panel."""
    arc: Pair | None = None
    """With circle, ellipse or ring: keep these degrees, clockwise from the right."""
    width: Length | None = None
    """Of one stripe or check."""
    gap: Annotated[float, Field(ge=0, le=1e6)] | None = None
    """Between stripes. By default their width if they have one color, else 0."""
    run: Annotated[Literal["vertical", "horizontal"], Word] = "vertical"
    """Which way stripes run."""
    repeat: Annotated[
        list[Repeat], BeforeValidator(_listed, json_schema_input_type=Repeat | list[Repeat])
    ] = []
    """One repeat makes a row, and two a grid."""
    color: NameOrNames | None = None
    """A slot or a CSS color. Stripes and checks take a list in turn."""
    gradient: Annotated[list[Name], Field(min_length=2)] | None = None
    """Two or more slots or colors, in place of color."""
    angle: Number = 0
    """Of a gradient: degrees clockwise from left-to-right."""
    opacity: Share = 1
    """Below 1 the shape is a veil."""
    shadow: bool = False
    """Multiply what lies under it, in linear light."""
    soft: Annotated[float, Field(ge=0, le=1e6)] = 0
    """The width over which its edge fades."""
    target: Name | None = None
    """The name under which it is measured. Shapes may share one."""
    inducer: Name | None = None
    """The slot that shifts this target. By default the one that borders it most."""
    lifts: bool = False
    """Take it away in the `lift` reveal."""


class PanelEntry(Part):
    """One image, inverted apart from the others."""

    shapes: Annotated[list[ShapeEntry], Field(min_length=1)]
    size: tuple[Length, Length] | None = None


class GoalEntry(Part):
    """What to do with two or more targets. A wish such as `lighter: [a, b]` puts a above b."""

    differ: Names | None = None
    match: Names | None = None
    steady: Names | None = None
    lighter: Names | None = None
    darker: Names | None = None
    warmer: Names | None = None
    cooler: Names | None = None
    redder: Names | None = None
    greener: Names | None = None
    yellower: Names | None = None
    bluer: Names | None = None
    tolerance: Length = 2.0
    """The largest drift that is still a match, or steady."""

    def kind(self) -> str:
        return self.one_of("differ", "match", "steady", *get_args(Wish))


class ContrastEntry(Part):
    """The least WCAG contrast between two slots."""

    between: tuple[Name, Name]
    at_least: Annotated[float, Field(ge=1, le=21)]


class PlateFile(Part):
    """An illusionlab plate, drawn from shapes or made by a registered generator."""

    name: Name | None = None
    """By default the file's name."""
    format: Literal[1, "1"] = 1
    description: str | None = None
    origin: str | None = None
    """Who described the illusion."""
    caveat: str | None = None
    """What an observer cannot predict of it."""
    direction: Annotated[Direction, Word] | None = None
    """Whether people see a target move away from its inducer (the default) or toward it."""
    size: tuple[Length, Length] | None = None
    """A panel's width and height, in any unit."""
    scoring_size: Annotated[int, Field(ge=1, le=100_000)] | None = None
    """Pixels along a panel's shorter side for the default model. By default 32."""
    degrees: Annotated[float, Field(ge=MIN_DEGREES, le=MAX_DEGREES)] | None = None
    """The whole plate's width in visual angle, as it is meant to be seen. By default 16."""
    reveal: Annotated[Literal["bridge", "lift", "fade"], Word] | None = None
    marks: MarkEntries | None = None
    """Targets to letter from A in pictures for show: a list, or each with an [x, y]."""
    parameters: dict[Name, str | float] = {}
    """Defaults that `--with` may change. `$name` stands for one, also in sums."""
    colors: Annotated[dict[Name, ColorEntry], Field(max_length=256)] = {}
    """Slots: `free`, a CSS color, a list to choose from, or a rule."""
    examples: Annotated[list[dict[Name, Name]], Field(max_length=64)] = []
    """Palettes to show, if none has been searched for."""
    shapes: Annotated[list[ShapeEntry], Field(min_length=1)] | None = None
    """Painted in order, on white."""
    panels: Annotated[list[PanelEntry], Field(min_length=1, max_length=64)] | None = None
    generator: Name | None = None
    """A registered plate to start from."""
    with_: dict[str, Any] = Field({}, alias="with")
    """The generator's options."""
    goal: Annotated[
        list[GoalEntry],
        Field(max_length=64),
        BeforeValidator(_listed, json_schema_input_type=GoalEntry | list[GoalEntry]),
    ] = []
    """One, or a list that must all be met. With none, and no target, the plate is only drawn."""
    contrast: Annotated[
        list[ContrastEntry],
        BeforeValidator(_listed, json_schema_input_type=ContrastEntry | list[ContrastEntry]),
    ] = []
    apart: list[tuple[Name, Name]] = []
    """Pairs of slots that a search keeps visibly different."""


def validate(tree: object) -> PlateFile:
    try:
        return PlateFile.model_validate(tree)
    except ValidationError as error:
        raise error.errors()[0]["ctx"]["error"] from None


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | dict(
        _with_parameters(PlateFile.model_json_schema())
    )


def _with_parameters(schema: Any) -> Any:
    """Wherever a number goes, so may a sum of parameters."""
    if isinstance(schema, list):
        return [_with_parameters(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") in ("number", "integer"):
        return schema | {"type": [schema["type"], "string"], "pattern": r"\$"}
    return {key: _with_parameters(part) for key, part in schema.items()}
