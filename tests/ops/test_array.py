from ops.tables import each, table_test

test_creation = table_test("""
    ops.zeros((3, 4)); ops.Zeros()((3, 4)); ops.zeros_like(x); ops.ZerosLike()(x) = np.zeros_like(x)
    x.new_zeros((3, 4)); x.new_empty((3, 4)) = np.zeros_like(x)
    mint.empty(3, 4); mint.empty_like(x) = np.zeros_like(x)
    ops.ones(T([3])); ops.Ones()(3); ops.ones_like(u); ops.OnesLike()(u); u.new_ones(3); mint.ones(3) = np.ones_like(u)
    ops.full((3,), 1.5); ops.fill(ms.float32, (3,), 1.5); ops.Fill()(ms.float32, (3,), 1.5) = np.full_like(u, 1.5)
    ops.FillV2()(T([3]), T(1.5)) = np.full_like(u, 1.5)
    ops.full_like(u, 1.5); u.fill(1.5); u.fills(1.5); ops.Fills()(u, 1.5); u.new_full((3,), 1.5) = np.full_like(u, 1.5)
    ops.eps(u) * 2**23; ops.Eps()(u) * 2**23 = np.ones_like(u)
    ops.eye(2, 3); ops.Eye()(2, 3, ms.float32) = np.eye(2, 3, dtype='f4')
    ops.arange(5, 0, -2); ops.range(5, 0, -2); ops.Range()(T(5), T(0), T(-2)) = [5, 3, 1]
    ops.arange(0, 1, 0.25); ops.linspace(0, 0.75, 4); ops.LinSpace()(T(0.0), T(0.75), 4) = np.arange(4, dtype='f4') / 4
    ops.logspace(0, 2, 3); ops.LogSpace(3)(T(0.0), T(2.0)) = np.float32([1, 10, 100])
    ops.one_hot(i, 8) = [np.eye(8)[7], np.zeros(8), np.zeros(8)]
    ops.OneHot(0)(rows, 3, T(2.0), T(-1.0)) = np.eye(3, dtype='f4')[rows].T * 3 - 1
    ops.meshgrid(u, v); ops.Meshgrid()((u, v)); mint.meshgrid(u, v, indexing='xy') = np.meshgrid(u, v)
    ops.sequence_mask(rows) = np.arange(2) < rows[:, None]
    ops.vander(u) = np.vander(u)
    ops.tril_indices(3, 4, 1); ops.TrilIndices(3, 4, 1)() = np.tril_indices(3, 1, 4)
    ops.triu_indices(3, 4, 1); ops.TriuIndices(3, 4, 1)() = np.triu_indices(3, 1, 4)
    ops.scalar_to_tensor(2); ops.ScalarToTensor()(2); ops.scalar_to_array(2.0); ops.ScalarToArray()(2.0) = np.float32(2)
    ops.tuple_to_array((1.0, 2)); ops.TupleToArray()((1.0, 2)) = np.float32([1, 2])
    ops.deepcopy(x); ops.Identity()(x); ops.IdentityN()([x])[0]; mint.clone(x); ops.SameTypeShape()(x, y) = x
    ops.type_as(x, y) = x
""")

test_shapes = table_test(
    each("ops.{0}(u) = np.{0}(u)", "atleast_1d atleast_2d atleast_3d"),
    each("ops.{0}(x); x.{0}() = np.{0}(x)", "ravel fliplr flipud"),
    each(
        "ops.{0}([x, y]) = np.{1}([x, y])", "cat:concat concat stack hstack vstack row_stack:vstack dstack column_stack"
    ),
    each(
        "ops.{0}(image, 2); image.{0}(2) = np.{1}(image, 2)",
        "hsplit vsplit dsplit tensor_split:array_split chunk:array_split",
    ),
    """
    ops.shape(x); ops.Shape()(x); ops.dyn_shape(x); ops.TensorShape()(x) = 3, 4
    ops.TensorToTuple()(ops.DynamicShape()(x)) = 3, 4
    (ops.rank(x), ops.Rank()(x), ops.size(x), ops.Size()(x), ops.numel(x)) = 2, 2, 12, 12, 12
    str(ops.DType()(x)) = 'Float32'
    (ops.is_tensor(x), ops.is_floating_point(i), ops.is_complex(z)) = True, False, True
    ops.reshape(x, (-1, 3)); ops.Reshape()(x, [T(4), 3]); x.reshape(4, 3); x.view((4, -1)) = x.reshape(4, 3)
    x.view_as(y.T); x.reshape_as(y.T); x.resize(4, 3) = x.reshape(4, 3)
    (x.numel(), x.nelement(), x.is_signed(), mask.is_signed()) = 12, 12, True, False
    ops.Unpack()(ops.GatherV2()(ops.TransposeView()(x, (1, 0)), rows, 0)) = x.T[rows]
    u.resize(2, 2) = [u[:2], [u[2], 0]]
    x.view(ms.int32) = x.view('i4')
    ops.flatten(cube); ops.Flatten()(cube); cube.flatten(1); mint.flatten(cube, 1, 2) = cube.reshape(2, 12)
    x.flatten('F') = x.flatten('F')
    ops.squeeze(x[None, :, None]); ops.Squeeze(0)(x[None]); x[:, None].squeeze(1); x.squeeze(0) = x
    mint.squeeze(x[None], 0) = x
    ops.expand_dims(x, -1); ops.ExpandDims()(x, 2); x.unsqueeze(2); x.expand_dims(2) = x[..., None]
    ops.transpose(cube, (2, 0, 1)); ops.Transpose()(cube, (2, 0, 1)); cube.transpose(2, 0, 1) = cube.transpose(2, 0, 1)
    cube.permute(2, 0, 1); ops.permute(cube, (2, 0, 1)) = cube.transpose(2, 0, 1)
    cube.moveaxis(2, 0); mint.permute(cube, (2, 0, 1)) = cube.transpose(2, 0, 1)
    ops.ConjugateTranspose()(cube, (2, 0, 1)) = cube.transpose(2, 0, 1)
    x.T; x.t(); x.H; x.mH; x.mT; x.transpose(); x.transpose(0, 1); x.swapaxes(0, 1); x.swapdims(0, 1); x.adjoint() = x.T
    mint.transpose(x, 0, 1) = x.T
    ops.broadcast_to(v, (3, -1)); ops.BroadcastTo((3, 4))(v); v.expand(3, 4) = np.tile(v, (3, 1))
    v.broadcast_to((3, 4)); v.expand_as(x); ops.Expand()(v, T([3, 4])) = np.tile(v, (3, 1))
    ops.tile(v, (3, 1)); ops.Tile()(v, (3, 1)); v.tile((3, 1)); v.repeat(3, 1) = np.tile(v, (3, 1))
    x.repeat(2, axis=0); x.repeat(2, 0); x.repeat_interleave(2, 0); ops.repeat_elements(x, 2) = x.repeat(2, 0)
    mint.repeat_interleave(x, 2, 0, output_size=6) = x.repeat(2, 0)
    ops.repeat_interleave(x, rows, 0) = x.repeat(rows, 0)
    ops.flip(x, (1,)); x.reverse([1]); ops.ReverseV2([1])(x) = x[:, ::-1]
    ops.roll(x, 1, 1); x.roll([1], [1]); ops.Roll(shift=1, axis=1)(x) = np.roll(x, 1, 1)
    x.rot90(1, (0, 1)) = np.rot90(x)
    x.reverse_sequence(rows + 1, 1) = [x[0, [2, 1, 0, 3]], x[1], x[2, [2, 1, 0, 3]]]
    ops.ReverseSequence(1)(x, rows + 1) = [x[0, [2, 1, 0, 3]], x[1], x[2, [2, 1, 0, 3]]]
    ops.Concat(1)([x, y]); mint.cat([x, y], 1) = np.hstack([x, y])
    ops.ParallelConcat()([x, y]) = np.vstack([x, y])
    ops.Stack(1)([x, y]); ops.Pack(1)([x, y]); mint.stack([x, y], 1) = np.stack([x, y], 1)
    ops.split(x, 3, 1); x.split([3, 1], 1); mint.split(x, 3, 1); ops.SplitV([3, -1], 1, 2)(x) = x[:, :3], x[:, 3:]
    ops.tensor_split(x, [3], 1) = x[:, :3], x[:, 3:]
    ops.Split(1, 2)(x); ops.split(x, axis=1, output_num=2); mint.chunk(x, 3, 1) = np.split(x, 2, 1)
    ops.unstack(x, 1); ops.Unstack(1, 4)(x); x.unbind(1) = x.T
    ops.narrow(x, 1, -3, 2); x.narrow(1, 1, 2); mint.narrow(x, 1, 1, 2); ops.slice(x, (0, 1), (-1, 2)) = x[:, 1:3]
    ops.Slice()(x, (0, 1), (3, 2)) = x[:, 1:3]
    ops.StridedSlice(2, 0, 0, 0, 1)(cube, (1, 2, 3), (2, 3, 0), (1, 1, -2)) = cube[1, :3, 3:0:-2]
    ops.SpaceToDepth(2)(image) = image.transpose(0, 2, 3, 1).reshape(4, 16, 1, 1)
    ops.DepthToSpace(2)(image)[:, 0, 1::2, ::2] = image[:, 2]
    ops.SpaceToBatch(2, [[0, 0], [0, 0]])(image) = image.transpose(2, 3, 0, 1).reshape(16, 4, 1, 1)
    ops.SpaceToBatchND([2, 2], [[0, 0], [0, 0]])(image) = image.transpose(2, 3, 0, 1).reshape(16, 4, 1, 1)
    ops.BatchToSpace(2, [[1, 1], [0, 0]])(ops.space_to_batch_nd(image, 2, [[1, 1], [0, 0]])) = image
    ops.BatchToSpaceNDV2()(image, T([2, 2]), T([[0, 0], [0, 0]]))[0, :, 1::2, ::2] = image[2]
    """,
)

test_gathering = table_test("""
    ops.gather(x, rows - 3, 1); ops.Gather()(x, rows - 3, 1); ops.SparseGatherV2()(x, rows + 1, 1) = x[:, rows + 1]
    x.gather(rows + 1, 1) = x[:, rows + 1]
    ops.index_select(x, 0, rows); x.index_select(0, rows); mint.index_select(x, 0, rows) = x[rows]
    x.take(rows + 3, 0, 'wrap') = x[rows]
    ops.take(x, j); x.take(j) = x.take(j)
    ops.gather_elements(x, 1, places); ops.GatherD()(x, 1, places) = np.take_along_axis(x, places, 1)
    x.gather(1, places); ops.gather(x, places, 1, 1) = np.take_along_axis(x, places, 1)
    ops.gather_nd(x, points); x.gather_nd(points); ops.GatherNd()(x, points) = x[*points.T]
    x.select(1, 2); mint.select(x, 1, 2) = x[:, 2]
    ops.where(mask, x, y); ops.Select()(mask, x, y); x.where(mask, y); x.select(mask, y) = np.where(mask, x, y)
    mint.where(mask, x, y); mask.astype(ms.int32).choose([y, x]) = np.where(mask, x, y)
    x.masked_fill(mask, 2); ops.MaskedFill()(x, mask, T(2.0)) = np.where(mask, 2, x)
    x.masked_select(mask); ops.MaskedSelect()(x, mask) = x[mask]
    x.masked_scatter(mask, y); ops.MaskedScatter()(x, mask, y) = at(None, x, mask, y.ravel()[: mask.sum()])
    mask.nonzero(); mask.argwhere(); ops.NonZero()(mask) = np.argwhere(mask)
    ops.nonzero(mask, as_tuple=True); mint.where(mask) = mask.nonzero()
    ops.unique(rows); ops.Unique()(rows) = [2, 0], [0, 1, 0]
    rows.unique_with_pad(9); ops.UniqueWithPad()(rows, 9) = [2, 0, 9], [0, 1, 0]
    places.unique(True, True, True) = np.unique(places, False, True, True)
    mint.unique(points, dim=0) = np.unique(points, axis=0)
    places[2].unique_consecutive(True, True) = [1, 2], [0, 0, 0, 1], [3, 1]
    ops.UniqueConsecutive(True, True)(places[2]) = [1, 2], [0, 0, 0, 1], [3, 1]
    ops.ListDiff()(order, rows) = [1], [2]
    ops.InvertPermutation()((2, 0, 1)) = 1, 2, 0
    ops.UnravelIndex()(j, T([3, 4])) = np.unravel_index(j, (3, 4))
    ops.combinations(j) = [[2, 3], [2, 8], [3, 8]]
    ops.cartesian_prod(j[:2], j[1:]) = [[2, 3], [2, 8], [3, 3], [3, 8]]
    ops.sort(x); x.sort(); ops.Sort()(x); mint.sort(x); x.topk(4, largest=False) = np.sort(x), x.argsort()
    ops.argsort(rows, descending=True); rows.argsort(0, True); mint.argsort(rows, 0, True) = [0, 2, 1]
    x.msort() = np.sort(x, 0)
    ops.topk(x, 2); x.top_k(2); ops.TopK()(x, 2); mint.topk(x, 2) = -np.sort(-x)[:, :2], np.argsort(-x)[:, :2]
    ops.NthElement(True)(x, 1) = np.sort(x)[:, 2]
    ops.searchsorted(j, j); j.searchsorted(j); ops.bucketize(j, [2, 3, 8]); ops.SearchSorted()(j, j) = [0, 1, 2]
    ops.LowerBound()(j[None], j[None])[0] = [0, 1, 2]
    ops.UpperBound()(j[None], j[None])[0]; ops.Bucketize([2.0, 3.0, 8.0])(j) = [1, 2, 3]
""")

MERGES = "add:Add:add sub:Sub:subtract mul:Mul:multiply div:Div:divide max:Max:maximum min:Min:minimum"
test_scattering = table_test(
    each("(ops.scatter_{0}(x, rows, y), x)[1] = at(np.{2}, x, rows, y)", MERGES),
    each("ops.Scatter{1}()(x, rows, y) = at(np.{2}, x, rows, y)", MERGES),
    each("ops.TensorScatter{1}()(x, points, u); x.scatter_{0}(points, u) = at(np.{2}, x, (*points.T,), u)", MERGES),
    each("ops.ScatterNd{1}()(x, points, u) = at(np.{2}, x, (*points.T,), u)", MERGES),
    each(
        "ops.UnsortedSegment{0}()(x, rows, 3)[2]; ops.Segment{0}()(x[::2], T([1, 1]))[1] = x[::2].{1}(0)",
        "Sum:sum Prod:prod Max:max Min:min",
    ),
    """
    ops.SegmentMean()(x, T([0, 2, 2])) = [x[0], x[0] * 0, x[1:].mean(0)]
    ops.sparse_segment_mean(x, T([0, 1, 2]), T([0, 2, 2])) = [x[0], x[0] * 0, x[1:].mean(0)]
    ops.unsorted_segment_sum(u, T([-1, 1, 1]), 2) = [0, u[1] + u[2]]
    ops.ScatterUpdate()(x, order, y); ops.inplace_update(x, y, (2, 0, 1)) = at(None, x, order, y)
    ops.InplaceUpdate((2, 0, 1))(x, y); ops.InplaceUpdateV2()(x, order, y) = at(None, x, order, y)
    ops.TensorScatterUpdate()(x, order[:, None], y); ops.ScatterNdUpdate()(x, order[:, None], y) = at(None, x, order, y)
    ops.IndexPut()(x, y, [order]) = at(None, x, order, y)
    x.itemset(5, 9); x.itemset((1, 1), 9) = at(None, x, (1, 1), 9)
    type(ops.scatter_add(ms.Parameter(x), rows, y)).__name__ = 'Tensor'
    ops.ScatterNd()(points, u, (3, 4)) = at(np.add, x * 0, (*points.T,), u)
    ops.ScatterNonAliasingAdd()(x * 0, points, u) = at(np.add, x * 0, (*points.T,), u)
    ops.InplaceAdd((2, 0, 2))(x, y); ops.InplaceSub((2, 0, 2))(x, -y) = at(np.add, x, rows, y)
    mint.index_add(x, 0, rows, y); ops.IndexAdd(0)(x, rows, y) = at(np.add, x, rows, y)
    ops.inplace_index_add(x, rows, y, 0) = at(np.add, x, rows, y)
    x.index_add(rows, square, 1); ops.InplaceIndexAdd(1)(x, rows, square) = at(np.add, x, np.s_[:, rows], square)
    x.index_fill(1, rows, 5); ops.IndexFill()(x, T(1), rows, T(5.0)) = at(None, x, np.s_[:, rows], 5)
    x.scatter(0, places, 7); mint.scatter(x, 0, places, x * 0 + 7) = at(None, x, (places, range(4)), 7)
    ops.TensorScatterElements()(x, places, x * 0 + 7) = at(None, x, (places, range(4)), 7)
    x.scatter_add(0, places, y); mint.scatter_add(x, 0, places, y) = at(np.add, x, (places, range(4)), y)
    ops.ScatterAddWithAxis()(x, places, y) = at(np.add, x, (places, range(4)), y)
    x.select_scatter(u, 1, 2); x.slice_scatter(u[:, None], 1, 2, 3) = at(None, x, np.s_[:, 2], u)
    """,
)

test_diagonals = table_test("""
    ops.tril(x, 1); x.tril(1); ops.Tril(1)(x); ops.matrix_band_part(x, -1, 1) = np.tril(x, 1)
    ops.MatrixBandPart()(x, T(-1), T(1)) = np.tril(x, 1)
    x.triu(1); ops.Triu(1)(x) = np.triu(x, 1)
    ops.diag(u); ops.Diag()(u); u.diag(); mint.diag(u); u.diagflat(); ops.diag_embed(u); ops.matrix_diag(u) = np.diag(u)
    ops.DiagPart()(square); square.diagonal(); square.diag(0); ops.matrix_diag_part(square) = np.diag(square)
    x.trace(); ops.Trace()(x); mint.trace(x) = np.trace(x)
    x.diagonal_scatter(u, 1); ops.matrix_set_diag(x, u, 1) = at(None, x, ([0, 1, 2], [1, 2, 3]), u)
    square.fill_diagonal(9.0); ops.FillDiagonal(9.0)(square) = np.where(np.eye(3), 9, square)
    ops.block_diag(x, u); scipy.linalg.block_diag(x, u) = scipy.linalg.block_diag(x, u)
    ops.MatrixDiagPartV3()(places[:, :3], T([-1, 1]), T(9)) = [[9, 1, 0], [0, 1, 1], [2, 1, 9]]
    ops.MatrixDiagV3()(ops.matrix_diag_part(x, (-1, 2)), T([-1, 2]), T(3), T(4), T(0.0)) = np.triu(np.tril(x, 2), -1)
    ops.MatrixSetDiagV3()(x * 0, ops.matrix_diag_part(x, (-1, 2)), T([-1, 2])) = np.triu(np.tril(x, 2), -1)
""")

test_python_values = table_test(
    each(
        "ops.scalar_{0}(7, 2) = 7 {1} 2",
        "add:+ sub:- mul:* div:/ floordiv:// mod:% pow:** eq:== ne:!= lt:< le:<= gt:> ge:>=",
    ),
    """
    ops.make_tuple(1, 2); ops.make_list(1, 2); ops.tuple_reversed((2, 1)); ops.tuple_div((3, 8), (3, 4)) = 1, 2
    tuple(ops.make_range(1, 3)) = 1, 2
    ops.tuple_setitem((1, 0), 1, 2); ops.list_setitem([1, 0], 1, 2) = 1, 2
    ops.tuple_getitem((0, 1, 2), ops.make_slice(1, 3)) = 1, 2
    ops.dict_setitem(ops.make_dict('a', [1]), 'b', 2) = {'a': 1, 'b': 2}
    ops.tuple_len((1, 2)); ops.shape_mul((1, 2)); ops.scalar_cast(2.7, ms.int32); ops.ScalarCast()(2.7, ms.int32) = 2
    ops.array_to_scalar(j[0]) = 2
    ops.switch(T(False), 1, 2); ops.switch_layer(T(1), (1, 2)); ops.scalar_usub(-2); ops.scalar_uadd(2) = 2
    ops.scalar_max(1, 2); ops.scalar_min(3, 2) = 2
    ops.in_dict(1, {1: 2}); ops.not_in_dict(2, {}); ops.bool_and(1, 2); ops.bool_or(0, 1); ops.bool_not(0) = True
    ops.is_(x, x); ops.is_not(x, y) = True
    ops.isconstant(x); ops.is_sequence_value_unknown((-1, 2)); ops.is_sequence_shape_unknown((-2,)) = True
    ops.string_eq('a', 'a') = True
    ops.reduced_shape((2, 3), -1) = 2, 1
    ops.broadcast_gradient_args((2, 1, 4), (3, 1)) = (1,), (0, 2)
    """,
)


test_labels = table_test("""
    ops.ConfusionMatrix(3)(rows, order) = [[1, 0, 0], [0, 0, 0], [0, 1, 1]]
    ops.NoRepeatNGram(2)(rows[None, None], u[None, None])[0, 0] = [np.finfo('f4').min, *u[1:]]
    ops.NoRepeatNGram(1)(rows[None, None], u[None, None])[0, 0] > -9 = [False, True, False]
    ops.NoRepeatNGram(5)(rows[None, None], u[None, None])[0, 0] = u
    ops.SubAndFilter()(j, 5, 3) = [0], [1]
    ops.MapUniform()(j, 4, 2) = j % 2 * 4 + j // 2
""")

test_classes_behind_mint = table_test("""
    ops.MatMulExt()(x, y.T); ops.BatchMatMulExt()(x[None], y.T[None])[0]; mint.bmm(x[None], y.T[None])[0] = x @ y.T
    ops.Outer()(u, v) = np.outer(u, v)
    ops.FmodScalar()(x, 1); mint.frac(x) = np.fmod(x, 1)
    ops.TypeAs()(i, x) = i.astype('f4')
    ops.TensorToScalar()(i[0]); ops.augassign_add(3, 4) = 7
    ops.OneHotExt()(rows, 3, T(1), T(0)) = np.eye(3)[rows]
    ops.AddExt()(x, y, 2); ops.SubExt()(x, y, -2) = x + 2 * y
    ops.SumExt()(x, 1); ops.MeanExt()(x, 1) * 4; ops.CumsumExt()(x, 1)[:, -1]; mint.mv(x, ops.ones(4)) = x.sum(1)
    ops.SortExt()(x); ops.TopkExt()(x, 4, -1, False) = np.sort(x), x.argsort()
    ops.SplitWithSize()(ops.StackExt()([x, y]), [1, 1]) = x[None], y[None]
    ops.IndexSelect()(x, 0, rows) = x[rows]
    ops.Scatter()(ops.ZerosLikeExt()(x), 0, places, y, 'add') = at(np.add, x * 0, (places, range(4)), y)
    (ops.InplaceCopy()(x, y), x)[1]; mint.sqrt(y * y) * y.sign() = y
    mint.batch_norm_stats(cube, 0.1) = cube.mean((0, 2)), (cube.var((0, 2)) + 0.1) ** -0.5
    mint.batch_norm_elemt(x, v, v, v, v) = (x - v) * v * v + v
    mint.conv_tbc(x[:, None], cube[:, :, :2].reshape(1, 4, 3), u) = (x @ cube[:, :, :2].reshape(4, 3) + u)[:, None]
""")
