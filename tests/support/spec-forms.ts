// One small spec in the form of each tool.

export const SPEC_KIT = `# Feature Specification: Cart

## User Scenarios & Testing *(mandatory)*

### User Story 1 - See the total (Priority: P1)

**Acceptance Scenarios**:

1. **Given** prices 2 and 3, **When** both are added, **Then** the total is 5
2. **Given** an empty cart, **When** it opens,
   **Then** it shows [Browse items] and <empty>

### Edge Cases

- Given a price of zero, what does the TODO badge show?

## Requirements *(mandatory)*

### Totals (US1)

- **FR-001**: System MUST sum the prices
- **FR-002**: Users MUST be able to empty the cart, as
  FR-001 allows

## Success Criteria *(mandatory)*

- **SC-001**: 90% of shoppers find the total

## Review Checklist

- [x] No [NEEDS CLARIFICATION] markers remain
`;

export const KIRO = `# Requirements Document

## Introduction

1. Carts have no total today.

## Requirements

### Requirement 1

**User Story:** As a shopper, I want a total, so that I know what I pay.

#### Acceptance Criteria

1. WHEN an item is added THEN the system SHALL include:
   1. its price
   2. its tax
2. IF the cart is empty, the total should be 0

### Requirement 2: Emptying

#### Acceptance Criteria

1. WHEN the cart is emptied THEN it SHALL hold nothing
`;

export const OPENSPEC = `## ADDED Requirements

### Requirement: Cart total
The cart SHALL sum its prices.

#### Scenario: Empty cart
- **WHEN** it holds nothing
- **THEN** the total is 0

#### Scenario: Empty cart with coupon
- **WHEN** it holds only a coupon
- **THEN** the total is 0

## REMOVED Requirements

### Requirement: Flat price
**Reason**: Replaced by the total.
`;

export const PROPOSAL = '## Why\nShoppers cannot see what they will pay.\n';

export const SPEC_FILES = {
  'Spec Kit': { 'specs/002-sum/spec.md': SPEC_KIT },
  Kiro: { '.kiro/specs/sum/requirements.md': KIRO },
  OpenSpec: { 'openspec/changes/sum/proposal.md': PROPOSAL, 'openspec/changes/sum/specs/cart/spec.md': OPENSPEC },
  prose: { 'docs/superpowers/specs/2026-01-22-sum-design.md': '# Sum\n\nThe cart shows a <total>.\n' },
};
