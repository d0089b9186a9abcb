const folder = (title, ...children) => ({ title, folder: true, children: children.map((child) => (child.title ? child : { title: child })) });
const backup = [
  folder('Design', 'logo.svg', 'poster.pdf'),
  folder('Finance', folder('2023', 'budget.xlsx', 'payroll.xlsx'), folder('2024', 'budget-draft.xlsx', 'budget.xlsx', 'payroll.xlsx')),
  folder('Legal', 'lease.pdf'),
];
