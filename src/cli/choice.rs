//! Flags whose values are one of the library's enums, which know nothing of clap.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use strum::{EnumMessage, VariantArray};

/// The variants' names are the values, and their doc comments the help.
pub fn choice<Choice>() -> impl TypedValueParser<Value = Choice>
where
    Choice: VariantArray + EnumMessage + Into<&'static str> + Copy + Send + Sync,
{
    let value = |&variant: &Choice| {
        variant.get_documentation().into_iter().fold(PossibleValue::new(variant.into()), PossibleValue::help)
    };
    PossibleValuesParser::new(Choice::VARIANTS.iter().map(value)).try_map(|name| {
        Choice::VARIANTS.iter().copied().find(|&variant| variant.into() == name).ok_or("not one of the values")
    })
}
