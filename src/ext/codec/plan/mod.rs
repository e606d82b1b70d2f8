//! Plans: values with objects, in a form from which a read builds only what must be new.
//!
//! A plan is itself plain data, so it is stored, decoded and kept as any array is. It is a list of
//! constants, the last of which is the code: a string of little-endian 32-bit words.
//!
//! ```text
//! code   = count layout* value
//! layout = id(2 words) description count column*
//! column = VARIES, or what all objects of the layout have there: NULL, FALSE, TRUE, EMPTY or a constant
//! value  = CONSTANT(constant)
//!        | ARRAY(template) count (position value)*   a constant with nulls where the values go
//!        | OBJECT(layout) value*                     one for each column that varies, or one array
//!        | REPEAT(number)                            an earlier object, in the order of creation
//!        | TEXT(constant)                            all of it, in the text of PHP's serializer
//! ```
//!
//! A value's first word has the operation in its three low bits, and the operand above them. A
//! description is a constant too; `layout` has its form.

mod build;
mod layout;
mod tree;
mod write;

pub use build::build;
pub use layout::forget_layouts;
pub use write::write;

const OPERAND_SHIFT: u32 = 3;
const CONSTANT: u32 = 0;
const ARRAY: u32 = 1;
const OBJECT: u32 = 2;
const REPEAT: u32 = 3;
const TEXT: u32 = 4;

const VARIES: u32 = u32::MAX;
/// Most defaults are one of these, and a property that has its default needs no work.
const NULL: u32 = VARIES - 1;
const FALSE: u32 = VARIES - 2;
const TRUE: u32 = VARIES - 3;
const EMPTY: u32 = VARIES - 4;
