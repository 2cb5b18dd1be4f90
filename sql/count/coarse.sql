{# The coarse bins that are kept for a segment's values. Each is `stride` fine bins, so its edge is a fine edge.
   The half keeps a rounding error in the fine bin's number from moving it to the coarse bin before. #}
{% macro coarse(edge) %}
{{ d.floor("(%s * parts / unit + 0.5) / stride" % edge) }} * stride * unit / parts
{%- endmacro %}
baserate_coarse as (
    select strided.*,
        case when edge < -1e9 then edge else {{ coarse("edge") }} end as coarse_edge
{% if plan.columns.confidence %}
        , {{ coarse("complement_edge") }} as coarse_complement_edge
{% endif %}
    from (
        select baserate_binned.*,
            case when abs(score) < 0.1e0 or (abs(score) >= 0.9e0 and abs(score) < 1) then 10 else 50 end as stride
        from baserate_binned{{ d.computed_once }}
    ) strided
),
