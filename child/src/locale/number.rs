//! `Intl.NumberFormat`. It rounds decimal digits, as ICU does, so 1.005 gives 1.01 where `toFixed` gives 1.00.

use fixed_decimal::{Decimal, Sign, SignDisplay, SignedRoundingMode, UnsignedRoundingMode};
use icu_decimal::options::GroupingStrategy;
use icu_decimal::{CompactDecimalFormatter, DecimalFormatter};
use rquickjs::{Coerced, Ctx, Function, Object, Result};

use super::OrRange;
use super::affixes::Affixes;
use super::parts::{LITERAL, Parts};
use super::tags::Tag;

/// A function from a number's text to a string or parts. `options` are those that `Intl.NumberFormat` has resolved.
pub fn formatter<'js>(ctx: Ctx<'js>, tag: Tag, options: Object<'js>) -> Result<Function<'js>> {
    let formatter = Formatter::new(&ctx, &tag, &options)?;
    Function::new(ctx, move |ctx: Ctx<'js>, number: String, in_pieces: bool| {
        formatter.format(&ctx, &number)?.to_js(&ctx, in_pieces)
    })
}

/// The fewest and the most digits.
type Digits = Option<(i16, i16)>;

struct Rounding {
    fraction: Digits,
    significant: Digits,
    /// Which of the two wins, where there are both.
    prefers_precision: bool,
    mode: SignedRoundingMode,
    strips_zeros: bool,
    integer_digits: i16,
}

impl Rounding {
    fn new(options: &Object<'_>) -> Result<Self> {
        let word = |name| options.get::<_, String>(name);
        let digits = |kind| -> Result<Digits> {
            let limit = |end| options.get::<_, Option<i16>>(format!("{end}{kind}Digits"));
            Ok(limit("minimum")?.zip(limit("maximum")?))
        };
        let mode = match word("roundingMode")?.as_str() {
            "ceil" => SignedRoundingMode::Ceil,
            "floor" => SignedRoundingMode::Floor,
            "halfCeil" => SignedRoundingMode::HalfCeil,
            "halfFloor" => SignedRoundingMode::HalfFloor,
            "expand" => SignedRoundingMode::Unsigned(UnsignedRoundingMode::Expand),
            "trunc" => SignedRoundingMode::Unsigned(UnsignedRoundingMode::Trunc),
            "halfTrunc" => SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfTrunc),
            "halfEven" => SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfEven),
            _ => SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfExpand),
        };
        Ok(Self {
            fraction: digits("Fraction")?,
            significant: digits("Significant")?,
            prefers_precision: word("roundingPriority")? == "morePrecision",
            mode,
            strips_zeros: word("trailingZeroDisplay")? == "stripIfInteger",
            integer_digits: options.get("minimumIntegerDigits")?,
        })
    }

    fn apply(&self, mut number: Decimal) -> Decimal {
        let last_significant = |number: &Decimal, count| number.nonzero_magnitude_start() - count + 1;
        let significant = self.significant.filter(|&(_, most)| {
            self.fraction
                .is_none_or(|(_, decimals)| (last_significant(&number, most) <= -decimals) == self.prefers_precision)
        });
        let (fewest_decimals, most_decimals) = self.fraction.unwrap_or_default();
        number.round_with_mode(
            significant.map_or(-most_decimals, |(_, most)| last_significant(&number, most)),
            self.mode,
        );
        number.trim_end();
        number.trim_start();
        let shown_to = significant.map_or(-fewest_decimals, |(fewest, _)| last_significant(&number, fewest));
        if !(self.strips_zeros && number.nonzero_magnitude_end() >= 0) {
            number.pad_end(shown_to);
        }
        number.pad_start(self.integer_digits);
        number
    }
}

enum Notation {
    Standard,
    Compact(Box<CompactDecimalFormatter>),
    /// The exponent is a multiple of this.
    Exponential(i16),
}

struct Formatter {
    digits: DecimalFormatter,
    notation: Notation,
    rounding: Rounding,
    sign_display: SignDisplay,
    is_percent: bool,
    affixes: Affixes,
}

impl Formatter {
    fn new(ctx: &Ctx<'_>, tag: &Tag, options: &Object<'_>) -> Result<Self> {
        let word = |name| options.get::<_, Coerced<String>>(name).map(|word| word.0);
        let grouping = match word("useGrouping")?.as_str() {
            "false" => GroupingStrategy::Never,
            "always" => GroupingStrategy::Always,
            "min2" => GroupingStrategy::Min2,
            _ => GroupingStrategy::Auto,
        };
        let notation = match word("notation")?.as_str() {
            "compact" => {
                let is_long = word("compactDisplay")? == "long" && word("style")? != "currency";
                let new = if is_long {
                    CompactDecimalFormatter::try_new_long
                } else {
                    CompactDecimalFormatter::try_new_short
                };
                Notation::Compact(Box::new(new((&tag.0).into(), grouping.into()).or_range(ctx)?))
            }
            "scientific" => Notation::Exponential(1),
            "engineering" => Notation::Exponential(3),
            _ => Notation::Standard,
        };
        let sign_display = match word("signDisplay")?.as_str() {
            "always" => SignDisplay::Always,
            "never" => SignDisplay::Never,
            "exceptZero" => SignDisplay::ExceptZero,
            "negative" => SignDisplay::Negative,
            _ => SignDisplay::Auto,
        };
        Ok(Self {
            digits: DecimalFormatter::try_new((&tag.0).into(), grouping.into()).or_range(ctx)?,
            notation,
            rounding: Rounding::new(options)?,
            sign_display,
            is_percent: word("style")? == "percent",
            affixes: Affixes::new(ctx, tag, options)?,
        })
    }

    fn format(&self, ctx: &Ctx<'_>, text: &str) -> Result<Parts> {
        let mut digits = Parts::default();
        let number = if text == "NaN" {
            digits.push("nan", text);
            Decimal::from(0)
        } else if text.ends_with("Infinity") {
            digits.push("infinity", "∞");
            Decimal::from(if text.starts_with('-') { -1 } else { 1 })
        } else {
            let mut exact: Decimal = text.replace("e+", "e").parse().or_range(ctx)?;
            exact.multiply_pow10(if self.is_percent { 2 } else { 0 });
            let (rounded, exponent) = self.scale(&exact);
            digits = self.write(ctx, &rounded.clone().with_sign(Sign::None), exponent)?;
            rounded
        };
        let sign = number.clone().with_sign_display(self.sign_display).sign;
        Ok(self.affixes.surround(&digits, sign, &self.mark(sign), (&number).into()))
    }

    /// The digits to show, and the power of ten that they stand for.
    fn scale(&self, exact: &Decimal) -> (Decimal, i16) {
        let exponent_at = |magnitude: i16| match &self.notation {
            Notation::Standard => 0,
            Notation::Compact(compact) => compact.compact_exponent_for_magnitude(magnitude).into(),
            Notation::Exponential(step) => magnitude.div_euclid(*step) * step,
        };
        let rounded_at = |exponent: i16| {
            let mut scaled = exact.clone();
            scaled.multiply_pow10(-exponent);
            self.rounding.apply(scaled)
        };
        let first = exponent_at(exact.nonzero_magnitude_start());
        let rounded = rounded_at(first);
        // Rounding may reach the next unit: 999,999 is 1M.
        let second = exponent_at(rounded.nonzero_magnitude_start() + first);
        if second == first { (rounded, first) } else { (rounded_at(second), second) }
    }

    fn write(&self, ctx: &Ctx<'_>, unsigned: &Decimal, exponent: i16) -> Result<Parts> {
        let mut parts = Parts::default();
        match &self.notation {
            Notation::Compact(compact) if exponent > 0 => {
                let written = Parts::of(&compact.format_with_exponent(unsigned, exponent as u8).or_range(ctx)?);
                written.iter().for_each(|(kind, text)| match kind {
                    LITERAL => parts.push_word("compact", text),
                    _ => parts.push(kind, text),
                });
            }
            _ => parts = Parts::of(&self.digits.format(unsigned)),
        }
        if let Notation::Exponential(_) = self.notation {
            parts.push("exponentSeparator", "E");
            for (kind, text) in Parts::of(&self.digits.format(&exponent.into())).iter() {
                parts.push(if kind == "minusSign" { "exponentMinusSign" } else { "exponentInteger" }, text);
            }
        }
        Ok(parts)
    }

    /// The locale's plus or minus.
    fn mark(&self, sign: Sign) -> Parts {
        let mut mark = Parts::default();
        if sign != Sign::None {
            let signed = Parts::of(&self.digits.format(&Decimal::from(0).with_sign(sign)));
            signed.iter().filter(|&(kind, _)| kind != "integer").for_each(|(kind, text)| mark.push(kind, text));
        }
        mark
    }
}
