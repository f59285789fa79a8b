use std::{io, path::PathBuf};

use mortise_model::limits::{PACKAGE_BYTES, PACKAGE_FILES, UNPACKED_BYTES};

/// Why a package cannot be made, signed or used.
#[derive(Debug, thiserror::Error)]
pub enum PackageError {
    #[error("this is not a package; `mortise pack DIR -o FILE` makes one")]
    NotAPackage,
    #[error(
        "the archive has no seal, so it was not made by `mortise pack` or was changed afterwards; \
         if you trust it, unzip it and install the folder"
    )]
    Unsealed,
    #[error("the package has format {0:?}, from a newer Mortise")]
    NewerFormat(String),
    #[error("the package is truncated or damaged: {0}")]
    Damaged(String),
    #[error("the package was tampered with or damaged: its content does not match its checksum")]
    Changed,
    #[error("the package was tampered with or damaged: its signature does not match its content")]
    BadSignature,
    #[error("the package is too large: the limit is {PACKAGE_BYTES} bytes")]
    TooLarge,
    #[error("the package is too large: its files come to more than the limit of {UNPACKED_BYTES} bytes")]
    UnpacksTooLarge,
    #[error("the package is too large: it has more than the limit of {PACKAGE_FILES} files and folders")]
    TooManyFiles,
    #[error("the package holds the same path twice")]
    DuplicatePath,
    #[error("the path {0:?} {1}")]
    BadPath(String, &'static str),
    #[error("{0}")]
    Key(String),
    #[error("cannot list the files to pack: {0}")]
    Listing(String),
    #[error("{0}: {1}")]
    File(PathBuf, io::Error),
}

impl From<zip::result::ZipError> for PackageError {
    fn from(error: zip::result::ZipError) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl From<ignore::Error> for PackageError {
    fn from(error: ignore::Error) -> Self {
        Self::Listing(error.to_string())
    }
}
