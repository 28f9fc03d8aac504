	.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
	.set count, (3 << 2) | 1
	.globl "größe" ; a comment
"größe":
	v_dual_mov_b32 v0, 1.0 :: v_dual_add_f32 v1, v2, v3
	v_fma_f32 v0, -|v1|, s2, 0.5 clamp mul:2
	v_mov_b32_dpp v0, v1 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf
	v_pk_add_f16 v0, v1, v2 op_sel:[1,0] neg_lo:[0,1]
	buffer_load_b32 v1, v2, s[4:7], s1 offen offset:count*4 glc
	image_sample_lz v[0:3], [v4, v6], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D
	ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1)
	s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)
	s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)
.Lback:
	s_add_u32 s0, s0, table@rel32@lo+4
	s_cbranch_scc1 .Lback
	.p2align 3
	.size "größe", .-"größe"
	.section .rodata,"a",@progbits
table:
	.byte 1, -2
	.quad table+8
	.asciz "a\n\x41"
	.fill 2, 4, 7
	.zero 3
	.uleb128 300
	.comm shared, 8, 4
