//! Owns a contribution point. It knows no units itself: they are data, from its own manifest and from other plugins.

use mortise_sdk::{
    Error, Result,
    contributions::{self, Contribution},
    data, tool,
};

#[data]
struct Unit {
    symbol: String,
    quantity: String,
    factor: f64,
}

#[data]
struct Converted {
    value: f64,
    /// The plugins that defined the two units.
    defined_by: [String; 2],
}

/// Converts a length, mass or other quantity from one unit to another.
#[tool]
fn convert(
    value: f64,
    /// The symbol of the unit that the value is in, such as "km".
    from: String,
    /// The symbol of the unit wanted.
    to: String,
) -> Result<Converted> {
    let units = contributions::read::<Unit>("units")?;
    let (source, target) = (find(&units, &from)?, find(&units, &to)?);
    if source.data.quantity != target.data.quantity {
        let (a, b) = (&source.data.quantity, &target.data.quantity);
        return Err(Error::new(format!("{from} measures {a}, but {to} measures {b}")));
    }
    let value = value * source.data.factor / target.data.factor;
    Ok(Converted { value, defined_by: [source.contributor.clone(), target.contributor.clone()] })
}

fn find<'a>(units: &'a [Contribution<Unit>], symbol: &str) -> Result<&'a Contribution<Unit>> {
    units.iter().find(|unit| unit.data.symbol == symbol).ok_or_else(|| {
        let known: Vec<_> = units.iter().map(|unit| unit.data.symbol.as_str()).collect();
        Error::new(format!("there is no unit {symbol:?}; the units are {}", known.join(", ")))
    })
}

mortise_sdk::export!(convert);

#[cfg(test)]
mod tests {
    use mortise_sdk::{json, testing};

    use super::*;

    #[test]
    fn units_from_two_contributors_convert() {
        testing::contribute("units", "metric", json!({"symbol": "m", "quantity": "length", "factor": 1}));
        testing::contribute("units", "imperial", json!({"symbol": "ft", "quantity": "length", "factor": 0.3048}));
        let converted = convert(10.0, "ft".into(), "m".into()).unwrap();
        assert_eq!((converted.value, converted.defined_by), (3.048, ["imperial".into(), "metric".into()]));
    }
}
