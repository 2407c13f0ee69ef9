"""What a snapshot leaves out, and why. Everything else that RNA offers is read.

An entry is `Type.property`, and holds for subtypes too. `*` stands for any type.
"""


def _entries(text: str) -> frozenset[str]:
    """Expand lines of `Type: property property`."""
    lines = (line.split(":") for line in text.strip().splitlines())
    return frozenset(f"{owner.strip()}.{name}" for owner, names in lines for name in names.split())


LEFT_OUT = {
    "another view of values that are read": _entries("""
        *: rna_type active_item color_attributes action_suitable_slots action_slot_handle
        Action: frame_range fcurves groups id_root
        ActionGroup: channels
        ActionSlot: name_display
        Armature: edit_bones collections
        BevelModifier: width_pct
        BlendData: all_ids
        BoneCollection: bones children
        Collection: all_objects collection_objects collection_children
        CurveProfile: segments
        Curves: curves points position_data normals
        GeometryNodeMenuSwitch: enum_definition
        GreasePencil: root_nodes
        GreasePencilLayerGroup: children
        GreasePencilTreeNode: prev_node next_node
        Image: filepath_raw packed_file
        Key: reference_key
        Keyframe: co_ui
        LatticePoint: groups
        LayerCollection: collection children
        Material: active_texture
        Mesh: vertices edges loops polygons vertex_colors uv_layer_clone uv_layer_stencil auto_texspace
        MeshUVLoopLayer: data uv pin vertex_selection edge_selection
        MetaStrip: sequences
        MovieTracking: tracks plane_tracks reconstruction
        NlaStrip: frame_start_raw frame_end_raw frame_start_ui frame_end_ui
        Node: location_absolute
        NodeSocket: node
        NodeTree: links
        NodeTreeInterface: root_panel
        NodeTreeInterfacePanel: interface_items
        Object: dimensions matrix_basis matrix_local active_material active_shape_key
        Object: use_mesh_mirror_x use_mesh_mirror_y use_mesh_mirror_z
        ParticleHairKey: co
        PointCache: point_caches
        PointCloud: points
        PoseBone: matrix_basis bone parent child bbone_custom_handle_start bbone_custom_handle_end
        RenderSettings: stereo_views
        Scene: objects frame_float keying_sets_all
        SequenceEditor: strips_all sequences sequences_all
        ShapeKey: points
        SoftBodyModifier: settings
        CollisionModifier: settings
        Text: current_line select_end_line
        View3DCursor: matrix
    """),
    "worked out by Blender, and stale until it next evaluates the scene": _entries("""
        AnnotationLayer: active_frame
        GPencilLayer: active_frame
        BoidSettings: active_boid_state
        BoidState: active_boid_rule
        Brush: brush_capabilities sculpt_capabilities image_paint_capabilities vertex_paint_capabilities
        Brush: weight_paint_capabilities
        ClothModifier: solver_result
        Driver: is_valid
        FCurve: is_valid
        Material: texture_paint_images texture_paint_slots
        Mesh: vertex_normals polygon_normals corner_normals loop_triangles loop_triangle_polygons
        Node: internal_links
        NodesModifier: node_warnings
        NodeLink: is_valid
        Object: matrix_world
        ParticleSettings: active_instanceweight
        ParticleSystem: child_particles active_particle_target
        PoseBone: matrix
        ViewLayer: depsgraph active_aov active_lightgroup
    """),
    "lasts only as long as the process, and is never saved": _entries("""
        ID: tag use_extra_user original
        Library: needs_liboverride_resync
        ParticleEdit: object
    """),
    "belongs to Blender, not to the file": _entries("""
        KeyingSet: type_info
        View3DShading: selected_studio_light
    """),
    "the user interface, which a file need not bring along and undo does not restore": _entries("""
        BlendData: screens window_managers workspaces
    """),
    "experimental, and reading it crashes Blender 4.5": _entries("""
        GeometryNodeClosureInput: paired_output
    """),
    "the contents or the place of another file": _entries("""
        BlendData: filepath project
        CacheFile: object_paths
        Image: file_format resolution
        Volume: grids
    """),
}

# A read-only number, string or enum is taken to be derived, unless it is here.
READ_ONLY_STATE = _entries("""
    *: type is_override_data is_bind is_bound
    ActionSlot: active
    BlendFileColorspace: working_space
    CryptomatteEntry: name encoded_hash
    GreasePencilFrame: frame_number
    HookModifier: vertex_indices
    ID: is_missing
    IDOverrideLibraryProperty: rna_path
    IDOverrideLibraryPropertyOperation: operation flag subitem_reference_name subitem_local_name
    IDOverrideLibraryPropertyOperation: subitem_reference_index subitem_local_index
    ImagePackedFile: view tile_number
    MotionPath: frame_start frame_end use_bone_head
    MovieReconstructedCamera: frame matrix
    MovieTrackingTrack: has_bundle bundle
    MultiresModifier: total_levels is_external
    NlaStrip: active
    NlaTrack: active
    NodeTreeInterfaceSocket: in_out identifier
    Object: mode
    PackedFile: data
    PointCache: is_baked
""")

# Mode, selection and what is active. The `active...` properties of a collection itself count too.
CONTEXT = _entries("""
    *: select select_control_point select_left_handle select_right_handle select_head select_tail
    *: select_anchor select_pattern select_search select_single_handle active_index is_expanded show_expanded
    ActionSlot: active
    Brush: direction
    Constraint: active
    FModifier: active
    GreasePencilTreeNode: is_expanded
    MeshUVLoopLayer: active active_clone
    Mesh: uv_layer_clone_index uv_layer_stencil_index
    Modifier: is_active
    NlaStrip: active
    NlaTrack: active
    NodeTreeInterface: active
    Object: mode active_material_index active_shape_key_index
    Scene: tool_settings
    SequenceEditor: active_strip meta_stack
    Text: current_character current_line_index select_end_line_index select_end_character
    TextCurve: edit_format
    ViewLayer: active_layer_collection active_aov_index active_lightgroup_index
""")

# Of a collection's own properties, these decide what is rendered, so they are data.
COLLECTION_DATA = frozenset({"default_color_name"})
# These repeat another of the collection's properties.
COLLECTION_ALIASES = frozenset({"rna_type", "active_color", "active_color_index", "render_color_index", "active_name"})

# A pointer names its target if it is writable, and owns it if not. These are the exceptions.
OWNED = _entries("""
    GreasePencilFrame: drawing
    ID: asset_data
""")
NAMED = _entries("""
    *: paired_output
    ActionChannelbag: slot
    GreasePencilTreeNode: parent_group
    NodesModifierBake: node
    NodeTreeInterfaceItem: parent
    ParticleSystemModifier: particle_system
    SequenceEditor: meta_stack
    Strip: connections
    MovieTrackingStabilization: tracks rotation_tracks
""")

# Named things whose order means nothing, and depends on the route that made them.
UNORDERED = _entries("""
    ActionChannelbag: fcurves groups
    AnimData: drivers
    Armature: collections_all
    MetaStrip: strips
    SequenceEditor: strips
""")
