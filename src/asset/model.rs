//! Flattening a glTF scene into one model.

use std::sync::Arc;

use base64::Engine;
use glam::{Mat3, Mat4, Quat, Vec3};
use gltf::json::{
    Index, Node, Root,
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};

use super::{
    DecodeError, FileError, Model, Point,
    accessor::{Document, MAX_ELEMENTS, damaged},
};

/// The most values in a model's JSON, where the three bytes of `{},` parse into hundreds.
pub(super) const MAX_VALUES: usize = 1 << 20;

impl Model {
    /// Reads a `.glb` or `.gltf`: every primitive of its scene, where its nodes put it, coloured by
    /// vertex colour times base colour. Lines are left out.
    ///
    /// `read` gives the bytes of a buffer file, by its path relative to the model.
    ///
    /// # Errors
    ///
    /// The model is damaged, compressed, empty or past a limit, or `read` fails.
    pub fn decode(
        bytes: &[u8],
        mut read: impl FnMut(&str) -> Result<Arc<[u8]>, FileError>,
    ) -> Result<Self, DecodeError> {
        let (root, mut blob) = parse(bytes)?;
        if let Some(name) = (root.extensions_required.iter())
            .find(|name| name.contains("draco") || name.contains("meshopt"))
        {
            return Err(DecodeError::Compressed(name.clone()));
        }
        let buffers = root.buffers.iter().map(|buffer| match buffer.uri.as_deref() {
            None => blob.take().map(Arc::from).ok_or_else(|| damaged("a buffer is missing")),
            Some(uri) => match file_name(uri) {
                Some(name) => read(&name).map_err(|error| DecodeError::Buffer(error.into())),
                None => embedded_buffer(uri),
            },
        });
        let buffers = buffers.collect::<Result<_, _>>()?;
        flatten(&Document { root, buffers })
    }

    fn add(
        &mut self,
        document: &Document,
        primitive: &Primitive,
        transform: Mat4,
    ) -> Result<(), DecodeError> {
        let mut vertices = vertices(document, primitive, transform)?;
        let corners = match primitive.indices {
            Some(indices) => document.indices(indices)?,
            None => (0..vertices.len() as u32).collect(),
        };
        if corners.iter().any(|&corner| corner as usize >= vertices.len()) {
            return Err(damaged("a triangle refers to a vertex that it does not have"));
        }
        let mut triangles = triangles(primitive.mode, &corners);
        if transform.determinant() < 0.0 {
            for triangle in &mut triangles {
                triangle.swap(1, 2);
            }
        }
        // glTF asks for flat shading where there are no normals, so corners cannot be shared.
        let flat = !triangles.is_empty()
            && !primitive.attributes.contains_key(&Checked::Valid(Semantic::Normals));
        let added = if flat { 3 * triangles.len() } else { vertices.len() };
        if (self.vertices.len() + added).max(self.indices.len() / 3 + triangles.len())
            > MAX_ELEMENTS
        {
            return Err(DecodeError::ModelTooLarge);
        }
        let first = self.vertices.len() as u32;
        if flat {
            let faces = triangles.iter().map(|corners| corners.map(|at| vertices[at as usize]));
            self.vertices.extend(faces.flat_map(with_face_normal));
            self.indices.extend(first..first + added as u32);
        } else {
            self.vertices.append(&mut vertices);
            self.indices.extend(triangles.iter().flatten().map(|corner| first + corner));
        }
        Ok(())
    }
}

/// The files that [`Model::decode`] would ask for.
pub(crate) fn buffer_files(bytes: &[u8]) -> Vec<String> {
    let buffers = parse(bytes).map(|(root, _)| root.buffers).unwrap_or_default();
    buffers.iter().filter_map(|buffer| file_name(buffer.uri.as_deref()?)).collect()
}

fn parse(bytes: &[u8]) -> Result<(Root, Option<Vec<u8>>), DecodeError> {
    // The `gltf` crate subtracts the header's size from the length it states, unchecked.
    if let [b'g', b'l', b'T', b'F', _, _, _, _, 0..12, 0, 0, 0, ..] = bytes {
        return Err(damaged("its stated length is too short"));
    }
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let described = match *bytes {
        [b'g', b'l', b'T', b'F', _, _, _, _, _, _, _, _, a, b, c, d, _, _, _, _, ref rest @ ..] => {
            rest.get(..u32::from_le_bytes([a, b, c, d]) as usize).unwrap_or(rest)
        }
        _ => json,
    };
    if described.iter().filter(|&&byte| byte == b',').nth(MAX_VALUES).is_some() {
        return Err(DecodeError::DescriptionTooLarge);
    }
    let file = gltf::Gltf::from_slice_without_validation(json)
        .map_err(|error| DecodeError::NotGltf(error.to_string()))?;
    Ok((file.document.into_json(), file.blob))
}

fn file_name(uri: &str) -> Option<String> {
    (!uri.starts_with("data:"))
        .then(|| percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into())
}

fn embedded_buffer(uri: &str) -> Result<Arc<[u8]>, DecodeError> {
    let digits = uri.split_once(";base64,").map_or(uri, |(_, digits)| digits);
    Ok(base64::prelude::BASE64_STANDARD.decode(digits).map_err(damaged)?.into())
}

fn flatten(document: &Document) -> Result<Model, DecodeError> {
    let scene = document.root.scene.unwrap_or(Index::new(0));
    let scene = document.root.get(scene).ok_or(DecodeError::NoScene)?;
    let mut pending: Vec<_> =
        scene.nodes.iter().rev().map(|&node| (node, Mat4::IDENTITY)).collect();
    let mut seen = vec![false; document.root.nodes.len()];
    let mut model = Model::default();
    let mut effort = 0u64;
    while let Some((index, parent)) = pending.pop() {
        let node = document.get(index)?;
        if std::mem::replace(&mut seen[index.value()], true) {
            return Err(damaged("its nodes do not form a tree"));
        }
        let transform = parent * local_transform(node);
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
        let Some(mesh) = node.mesh else { continue };
        for primitive in &document.get(mesh)?.primitives {
            // A mesh may be instanced many times, so even primitives that add nothing count towards
            // the limit.
            let positions = primitive.attributes.get(&Checked::Valid(Semantic::Positions));
            let arrays = primitive.indices.iter().chain(positions);
            let lengths = arrays.filter_map(|&array| Some(document.root.get(array)?.count.0));
            effort = effort.saturating_add(lengths.fold(3, u64::max));
            if effort > 3 * MAX_ELEMENTS as u64 {
                return Err(DecodeError::ModelTooLarge);
            }
            if !matches!(
                primitive.mode,
                Checked::Valid(Mode::Lines | Mode::LineLoop | Mode::LineStrip)
            ) {
                // A skinned mesh ignores its node, and is taken in the pose it was bound in.
                let placement = if node.skin.is_some() { Mat4::IDENTITY } else { transform };
                model.add(document, primitive, placement)?;
            }
        }
    }
    if model.vertices.is_empty() {
        return Err(DecodeError::Empty);
    }
    if !model.vertices.iter().all(|point| point.position.is_finite() && point.color.is_finite()) {
        return Err(damaged("it holds a number that is not finite"));
    }
    Ok(model)
}

fn local_transform(node: &Node) -> Mat4 {
    match node.matrix {
        Some(matrix) => Mat4::from_cols_array(&matrix),
        None => Mat4::from_scale_rotation_translation(
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    }
}

fn vertices(
    document: &Document,
    primitive: &Primitive,
    transform: Mat4,
) -> Result<Vec<Point>, DecodeError> {
    let attribute = |semantic| {
        let index = primitive.attributes.get(&Checked::Valid(semantic));
        index.map(|&index| document.vectors(index)).transpose()
    };
    let positions =
        attribute(Semantic::Positions)?.ok_or_else(|| damaged("it has no positions"))?;
    let normals =
        attribute(Semantic::Normals)?.unwrap_or_else(|| vec![Vec3::ZERO; positions.len()]);
    let colors =
        attribute(Semantic::Colors(0))?.unwrap_or_else(|| vec![Vec3::ONE; positions.len()]);
    if normals.len() != positions.len() || colors.len() != positions.len() {
        return Err(damaged("its positions, normals and colours differ in number"));
    }
    let base_color = match primitive.material {
        Some(material) => {
            Vec3::from_slice(&document.get(material)?.pbr_metallic_roughness.base_color_factor.0)
        }
        None => Vec3::ONE,
    };
    // The cofactor matrix: the inverse transpose up to scale, which also exists for a flattened
    // model.
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(transform);
    let turn =
        Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * transform.determinant().signum();
    let points =
        positions.iter().zip(normals).zip(colors).map(|((&position, normal), color)| Point {
            position: (transform * position.extend(1.0)).truncate(),
            normal: (turn * normal).normalize_or(Vec3::Y),
            color: color * base_color,
        });
    Ok(points.collect())
}

fn triangles(mode: Checked<Mode>, corners: &[u32]) -> Vec<[u32; 3]> {
    let threes = corners.array_windows().copied();
    match mode {
        Checked::Valid(Mode::Triangles) => corners.as_chunks().0.to_vec(),
        Checked::Valid(Mode::TriangleStrip) => (threes.enumerate())
            .map(|(nth, [a, b, c])| if nth % 2 == 0 { [a, b, c] } else { [a, c, b] })
            .collect(),
        Checked::Valid(Mode::TriangleFan) => threes.map(|[_, b, c]| [corners[0], b, c]).collect(),
        _ => Vec::new(),
    }
}

fn with_face_normal(corners: [Point; 3]) -> [Point; 3] {
    let [a, b, c] = corners.map(|corner| corner.position);
    let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
    corners.map(|corner| Point { normal, ..corner })
}
