//! What a game can ask for in vain.

/// A call that was refused. Nothing was changed by it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An effect, event, scene or parameter that the pack does not have.
    #[error("{0}")]
    Name(String),
    /// A value of the wrong type, or one that is not finite.
    #[error("{0}")]
    Value(String),
    /// More instances or memory than is allowed.
    #[error("{0}")]
    Limit(String),
    /// A view that does not fit the [`Target`](crate::Target).
    #[error("{0}")]
    View(String),
}

impl Error {
    pub(crate) fn unknown<'a>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        const MAX_LISTED: usize = 40;
        let mut known: Vec<_> = known.into_iter().collect();
        known.sort_unstable();
        known.dedup();
        let near = crate::diagnostic::nearest_name(name, known.iter().copied());
        let list = match known.len() {
            0 => "There are none".into(),
            1..=MAX_LISTED => format!("The choices are `{}`", known.join("`, `")),
            many => format!("There are {many} others"),
        };
        Self::Name(format!(
            "there is no {what} `{name}`{} {list}",
            near.map_or(".".into(), |near| format!("; did you mean `{near}`?"))
        ))
    }
}
