//! From a token's claims to a user, a role and an organisation.

use mortise_runtime::model::{Caller, Role, organisation};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Member, problem::Problem};

/// Starts the name of everyone from the provider, so that no claim can spell `admin` or a token's holder.
const NAME_PREFIX: &str = "oidc:";
/// What a user's name cannot hold. `%` is among them, so that two values never give one name.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'/').add(b'%').add(b' ');

/// Which claims say what. A claim is named as it is, or by a path such as `realm_access.roles`.
#[derive(Serialize)]
pub struct ClaimRules {
    pub user: String,
    pub role: String,
    /// Values of the role claim. The highest role that a person has one for is theirs.
    pub roles: Vec<(String, Role)>,
    /// For someone who has none of those values. `None` turns them away.
    pub default_role: Option<Role>,
    /// Without it, everyone belongs to `default`.
    pub organisation: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Person {
    pub user: String,
    pub role: Role,
    pub organisation: String,
}

impl Person {
    pub fn member(&self) -> Member {
        Member { organisation: self.organisation.clone(), caller: Caller::with_role(&self.user, self.role) }
    }
}

fn find<'a>(claims: &'a Value, name: &str) -> Option<&'a Value> {
    claims.get(name).or_else(|| name.split('.').try_fold(claims, |inner, key| inner.get(key)))
}

/// A claim's text, or each text in its list.
pub(super) fn texts<'a>(claims: &'a Value, name: &str) -> Vec<&'a str> {
    let values = find(claims, name).map(|claim| claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice));
    values.into_iter().flatten().filter_map(Value::as_str).collect()
}

impl ClaimRules {
    /// Whether `claims` has all that these rules look at.
    pub(super) fn are_met_by(&self, claims: &Value) -> bool {
        let role = (!self.roles.is_empty()).then_some(&self.role);
        [&self.user].into_iter().chain(role).chain(&self.organisation).all(|name| find(claims, name).is_some())
    }

    pub(super) fn person(&self, claims: &Value) -> Result<Person, Problem> {
        let single = |name: &str| match texts(claims, name)[..] {
            [value] if !value.is_empty() => Ok(value),
            _ => Err(Problem::forbidden(format!("the provider gave no single value for the claim {name:?}"))),
        };
        let user = format!("{NAME_PREFIX}{}", utf8_percent_encode(single(&self.user)?, ESCAPED));
        Caller::check_name(&user).map_err(Problem::forbidden)?;
        // At many providers, anyone can enter any address.
        if self.user == "email" && claims["email_verified"] != true && claims["email_verified"] != "true" {
            return Err(Problem::forbidden("the provider has not verified this e-mail address"));
        }
        let values = texts(claims, &self.role);
        let mapped = self.roles.iter().filter(|(value, _)| values.contains(&value.as_str())).map(|(_, role)| *role);
        let role = mapped.max().or(self.default_role);
        let Some(role) = role else {
            let cause = match find(claims, &self.role) {
                Some(_) => format!("no value of the claim {:?} is mapped to one", self.role),
                None => format!("the provider gave no claim {:?}, which may need an --oidc-scope", self.role),
            };
            tracing::warn!("{user} has no role: {cause}");
            return Err(Problem::forbidden(format!("{user} has no role here, so ask an administrator: {cause}")));
        };
        let organisation = self.organisation.as_deref().map_or(Ok(organisation::DEFAULT), single)?;
        Ok(Person { user, role, organisation: organisation.into() })
    }
}
