use mortise_sdk::{Error, Result, data, log, tool};

#[data]
struct Greeting {
    greeting: String,
}

/// Greets a person by name. Use it when the user asks you to say hello to someone.
#[tool]
fn greet(
    /// The name of the person to greet.
    name: String,
) -> Result<Greeting> {
    if name.trim().is_empty() {
        // The model reads this, so say what would be right.
        return Err(Error::new("the name is empty; give the name of a person"));
    }
    log::info(format!("greeting {name}"));
    Ok(Greeting {
        greeting: format!("Hello, {name}!"),
    })
}

mortise_sdk::export!(greet);

#[test]
fn it_greets_by_name() {
    assert_eq!(greet("Ada".into()).unwrap().greeting, "Hello, Ada!");
}
