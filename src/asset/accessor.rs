//! Reading glTF's typed arrays. The `gltf` crate's own reader panics on a damaged file, so this
//! works from its JSON and checks every index and range.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use gltf::json::{
    Accessor, Index, Root,
    accessor::{ComponentType, GenericComponentType, IndexComponentType},
    buffer::View,
    root::Get,
    validation::Checked,
};

use super::DecodeError;

/// The most vertices in a model, and the most triangles.
pub(super) const MAX_ELEMENTS: usize = 1 << 22;

pub(super) fn damaged(reason: impl std::fmt::Display) -> DecodeError {
    DecodeError::DamagedModel(reason.to_string())
}

/// A glTF file with its buffers.
pub(super) struct Document {
    pub root: Root,
    pub buffers: Vec<Arc<[u8]>>,
}

/// Where an array lies, and how its elements are stored.
#[derive(Clone, Copy)]
struct Layout {
    view: Index<View>,
    offset: u64,
    count: usize,
    component: ComponentType,
    width: usize,
}

impl Document {
    pub fn get<T>(&self, index: Index<T>) -> Result<&T, DecodeError>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| damaged("it refers to a part that it does not have"))
    }

    /// Positions, normals or colours. A colour's alpha is left out.
    pub fn vectors(&self, index: Index<Accessor>) -> Result<Vec<Vec3>, DecodeError> {
        self.elements(index, MAX_ELEMENTS, |numbers| DVec3::from(numbers).as_vec3())
    }

    pub fn indices(&self, index: Index<Accessor>) -> Result<Vec<u32>, DecodeError> {
        self.elements(index, 3 * MAX_ELEMENTS, |[number]| number as u32)
    }

    fn elements<const N: usize, T: Clone + Default>(
        &self,
        index: Index<Accessor>,
        most: usize,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, DecodeError> {
        let accessor = self.get(index)?;
        if accessor.count.0 > most as u64 {
            return Err(DecodeError::ModelTooLarge);
        }
        let (component, width) = match (accessor.component_type, accessor.type_) {
            (Checked::Valid(GenericComponentType(component)), Checked::Valid(shape))
                if shape.multiplicity() >= N =>
            {
                (component, shape.multiplicity())
            }
            _ => return Err(damaged("an array has the wrong type")),
        };
        let scale = if accessor.normalized { largest(component).recip() } else { 1.0 };
        let convert = |numbers: [f64; N]| convert(numbers.map(|number| number * scale));
        let count = accessor.count.0 as usize;
        let layout = |view, offset, count| Layout { view, offset, count, component, width };

        let mut elements = match accessor.buffer_view {
            Some(view) => {
                let offset = accessor.byte_offset.unwrap_or_default().0;
                self.read(layout(view, offset, count))?.map(convert).collect()
            }
            None => vec![T::default(); count],
        };
        if let Some(sparse) = &accessor.sparse {
            let Checked::Valid(IndexComponentType(component)) = sparse.indices.component_type
            else {
                return Err(damaged("a sparse array has the wrong type"));
            };
            let count = sparse.count.0.min(count as u64) as usize;
            let indices = layout(sparse.indices.buffer_view, sparse.indices.byte_offset.0, count);
            let values = layout(sparse.values.buffer_view, sparse.values.byte_offset.0, count);
            let indices = self.read(Layout { component, width: 1, ..indices })?;
            for ([at], value) in indices.zip(self.read(values)?) {
                let element = elements.get_mut(at as usize);
                *element.ok_or_else(|| damaged("a sparse array overruns"))? = convert(value);
            }
        }
        Ok(elements)
    }

    /// The first `N` components of each element.
    fn read<const N: usize>(
        &self,
        layout: Layout,
    ) -> Result<impl Iterator<Item = [f64; N]>, DecodeError> {
        let Layout { view, offset, count, component, width } = layout;
        let view = self.get(view)?;
        let size = component.size() * width;
        let stride = view.byte_stride.map_or(size, |stride| stride.0.max(size));
        let length = match count.checked_sub(1) {
            Some(last) => (last as u64).saturating_mul(stride as u64).saturating_add(size as u64),
            None => 0,
        };
        let bytes = (self.buffers.get(view.buffer.value()))
            .and_then(|all| slice(all, view.byte_offset.unwrap_or_default().0, view.byte_length.0))
            .and_then(|viewed| slice(viewed, offset, length))
            .ok_or_else(|| damaged("an array runs past the end of its buffer"))?;
        Ok(bytes.chunks(stride).map(move |element| {
            std::array::from_fn(|axis| number(component, &element[axis * component.size()..]))
        }))
    }
}

fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(offset.try_into().ok()?..)?.get(..length.try_into().ok()?)
}

fn number(component: ComponentType, bytes: &[u8]) -> f64 {
    match component {
        ComponentType::I8 => bytes[0].cast_signed().into(),
        ComponentType::U8 => bytes[0].into(),
        ComponentType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        ComponentType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
    }
}

/// The stored number that means 1 in a normalised array.
fn largest(component: ComponentType) -> f64 {
    match component {
        ComponentType::I8 => i8::MAX.into(),
        ComponentType::U8 => u8::MAX.into(),
        ComponentType::I16 => i16::MAX.into(),
        ComponentType::U16 => u16::MAX.into(),
        ComponentType::U32 | ComponentType::F32 => 1.0,
    }
}
