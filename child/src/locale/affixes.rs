//! What stands round the digits of a number: its sign, and a currency, a percent sign or a unit.
//!
//! ICU4X's own formatters for these fix the number of digits and give no parts, so this applies their data itself.

use fixed_decimal::Sign;
use icu_experimental::dimension::currency::CurrencyType;
use icu_experimental::dimension::provider::currency::essentials::CurrencyEssentialsV1;
use icu_experimental::dimension::provider::currency::fractions::CurrencyFractionsV1;
use icu_experimental::dimension::provider::currency::symbols::CurrencySymbolsV1;
use icu_experimental::dimension::provider::percent::DecimalPercentV1;
use icu_experimental::dimension::provider::units::categorized_display_names as units;
use icu_experimental::provider::Baked;
use icu_plurals::{PluralOperands, PluralRules};
use icu_provider::prelude::*;
use rquickjs::{Ctx, Exception, Object, Result};

use super::OrRange;
use super::parts::{LITERAL, Parts};
use super::tags::{Tag, is_from_root};

// A template is a locale's pattern with these in the places of what varies.
const DIGITS: char = '\u{1}';
const SIGN: char = '\u{2}';
const SYMBOL: char = '\u{3}';

/// Gives the template for a number with this sign and these digits.
type Template = Box<dyn Fn(Sign, PluralOperands) -> String>;

/// One style of number in one locale.
pub struct Affixes {
    template: Template,
    symbol: String,
    /// The kind of part that the template's own words are.
    words: &'static str,
}

/// How many decimals a currency has.
pub fn currency_digits(ctx: Ctx<'_>, code: String) -> Result<u8> {
    let fractions: DataResponse<CurrencyFractionsV1> = Baked.load(DataRequest::default()).or_range(&ctx)?;
    Ok(fractions.payload.get().resolve(CurrencyType::try_from_str(&code).or_range(&ctx)?).digits)
}

impl Affixes {
    /// `options` are those that `Intl.NumberFormat` has resolved.
    pub fn new(ctx: &Ctx<'_>, tag: &Tag, options: &Object<'_>) -> Result<Self> {
        let word = |name| options.get::<_, String>(name);
        let style = word("style")?;
        let affixes = match style.as_str() {
            "currency" => {
                currency(tag, &word("currency")?, &word("currencyDisplay")?, word("currencySign")? == "accounting")
            }
            "percent" => percent(tag),
            "unit" => unit(tag, &format!("{}-{}", word("unitDisplay")?, word("unit")?)),
            _ => Some(Self::new_by_sign(format!("{SIGN}{DIGITS}"), None, None)),
        };
        let refusal = || {
            format!(
                "The unit {:?} is not supported, only units of time, length and mass.",
                word("unit").unwrap_or(style)
            )
        };
        affixes.ok_or_else(|| Exception::throw_range(ctx, &refusal()))
    }

    fn new_by_sign(usual: String, negative: Option<String>, positive: Option<String>) -> Self {
        let template = move |sign, _| match (sign, &negative, &positive) {
            (Sign::Negative, Some(special), _) | (Sign::Positive, _, Some(special)) => special.clone(),
            _ => usual.clone(),
        };
        Self { template: Box::new(template), symbol: String::new(), words: LITERAL }
    }

    /// `mark` is the locale's way to write `sign`.
    pub fn surround(&self, digits: &Parts, sign: Sign, mark: &Parts, operands: PluralOperands) -> Parts {
        let mut parts = Parts::default();
        for piece in (self.template)(sign, operands).split_inclusive([DIGITS, SIGN, SYMBOL]) {
            parts.push_word(self.words, piece.trim_end_matches([DIGITS, SIGN, SYMBOL]));
            match piece.chars().next_back() {
                Some(DIGITS) => parts.append(digits),
                Some(SIGN) => parts.append(mark),
                Some(SYMBOL) => parts.push("currency", &self.symbol),
                _ => {}
            }
        }
        parts
    }
}

fn currency(tag: &Tag, code: &str, display: &str, is_accounting: bool) -> Option<Affixes> {
    let symbol_at = |key: &str| tag.load::<CurrencySymbolsV1>(&Baked, key);
    let found = match display {
        "narrowSymbol" => symbol_at(&format!("{code}n")).or_else(|| symbol_at(code)),
        "symbol" => symbol_at(code),
        _ => None,
    };
    let (symbol, starts, ends) = found
        .as_ref()
        .map(|found| found.payload.get())
        .map_or((code, true, true), |symbol| (symbol.as_str(), symbol.starts_with_letter(), symbol.ends_with_letter()));
    let patterns = tag.load::<CurrencyEssentialsV1>(&Baked, "")?.payload;
    let patterns = patterns.get();
    let (usual, negative) = if is_accounting {
        (patterns.get_positive_accounting(starts, ends), patterns.get_negative_accounting(starts, ends))
    } else {
        (patterns.get_positive(starts, ends), patterns.get_negative(starts, ends))
    };
    let negative =
        negative.map(|pattern| pattern.interpolate_to_string((DIGITS, SYMBOL)).replace(['-', '−'], &SIGN.to_string()));
    let positive = negative.clone().filter(|template| template.contains(SIGN));
    let usual = format!("{SIGN}{}", usual.interpolate((DIGITS, SYMBOL)));
    Some(Affixes { symbol: symbol.to_owned(), ..Affixes::new_by_sign(usual, negative, positive) })
}

fn percent(tag: &Tag) -> Option<Affixes> {
    let patterns = tag.load::<DecimalPercentV1>(&Baked, "")?.payload;
    let signed = patterns.get().signed_pattern.interpolate_to_string((DIGITS, SIGN));
    let usual = patterns.get().unsigned_pattern.interpolate_to_string([DIGITS]);
    Some(Affixes { words: "percentSign", ..Affixes::new_by_sign(usual, Some(signed.clone()), Some(signed)) })
}

/// `key` is a width and a unit, as in `short-meter`.
fn unit(tag: &Tag, key: &str) -> Option<Affixes> {
    macro_rules! load_each {
        ($($marker:ident),*) => {
            [$(tag.load::<units::$marker>(&Baked, key).map(DataResponse::cast::<units::UnitsNamesMassCoreV1>)),*]
        };
    }
    // Which of a kind's three sets has a unit differs by locale.
    let found = load_each!(
        UnitsNamesDurationCoreV1,
        UnitsNamesDurationExtendedV1,
        UnitsNamesDurationOutlierV1,
        UnitsNamesLengthCoreV1,
        UnitsNamesLengthExtendedV1,
        UnitsNamesLengthOutlierV1,
        UnitsNamesMassCoreV1,
        UnitsNamesMassExtendedV1,
        UnitsNamesMassOutlierV1
    );
    let names = found.into_iter().flatten().min_by_key(|names| is_from_root(&names.metadata))?.payload;
    let plurals = PluralRules::try_new_cardinal((&tag.0).into()).ok()?;
    let template =
        move |_, operands| names.get().get(operands, &plurals).interpolate_to_string([format!("{SIGN}{DIGITS}")]);
    Some(Affixes { template: Box::new(template), symbol: String::new(), words: "unit" })
}
